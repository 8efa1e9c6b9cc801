package pairwise

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"graphmover/gocore/work"
)

// A Query says which columns are the neighbours of a row.
type Query struct {
	K      int     // The nearest K, or with 0 any number.
	Radius float64 // None farther than this, which may be infinite.
	Ties   bool    // Also all that tie with the Kth. Otherwise lower items win a tie.
}

// A Neighbour is an item of the columns, with its distance.
type Neighbour struct {
	Item     int
	Distance float64
}

func (n Neighbour) compare(other Neighbour) int {
	if n.Distance != other.Distance {
		return cmp.Compare(n.Distance, other.Distance)
	}
	return n.Item - other.Item
}

// Neighbours holds those of row i, nearest first, in List[Starts[i]:Starts[i+1]].
type Neighbours struct {
	Starts []int
	List   []Neighbour
}

// Nearest answers a query for every row, with exactly the values of [Matrix].
// members must be source.Cols.Members(), which a caller can keep between searches.
func Nearest(ctx context.Context, pool work.Pool, source Source, members Members, query Query) (Neighbours, error) {
	if query.K == 0 {
		query.K = math.MaxInt32
	}
	byClass := make([][]Neighbour, len(source.Rows.firstItems()))
	pool.Progress.Expect(len(byClass))
	pool, err := pool.Within(source.ComparerBytes+40*float64(members.classes()), "comparing the two largest graphs")
	if err != nil {
		return Neighbours{}, err
	}
	err = pool.Each(ctx, len(byClass), func() work.Task {
		s := newSearcher(source, members, query, work.Pool{Workers: pool.Share(len(byClass))})
		return func(ctx context.Context, task int) (err error) {
			row := len(byClass) - 1 - task // The costliest first.
			byClass[row], err = s.search(ctx, row)
			pool.Progress.Advance(1)
			work.RequireMemory(32*float64(len(byClass[row])), "the neighbours") // Twice, for the list of all.
			return err
		}
	})
	if err != nil {
		return Neighbours{}, err
	}

	found := Neighbours{Starts: make([]int, len(source.Rows)+1)}
	for i, class := range source.Rows {
		found.Starts[i+1] = found.Starts[i] + len(byClass[class])
	}
	count := found.Starts[len(source.Rows)]
	if err := work.CheckMemory(16*float64(count), "the neighbours"); err != nil {
		return Neighbours{}, err
	}
	found.List = make([]Neighbour, 0, count)
	for i := 0; i < len(source.Rows) && ctx.Err() == nil; i++ {
		found.List = append(found.List, byClass[source.Rows[i]]...)
	}
	return found, ctx.Err()
}

// A searcher finds the neighbours of one row at a time. Until the end, its Items are classes.
type searcher struct {
	Source
	query     Query
	pool      work.Pool
	comparers []Comparer // One for each thread of the pool.
	bounder   Bounder    // Or nil.

	values           []float64 // By class: a bound, or without a Bounder the distance.
	best, candidates shortlist
	lock             sync.Mutex // Guards best.
}

func newSearcher(source Source, members Members, query Query, pool work.Pool) *searcher {
	s := &searcher{Source: source, query: query, pool: pool, values: make([]float64, members.classes())}
	s.best.members, s.candidates.members = members, members
	for range pool.Size() {
		s.comparers = append(s.comparers, source.NewComparer())
	}
	if source.NewBounder != nil {
		s.bounder = source.NewBounder()
	}
	return s
}

// inRuns hands out the numbers below n, that many at a time and in order.
func (s *searcher) inRuns(ctx context.Context, n, run int, do func(ctx context.Context, comparer Comparer, from, to int) error) error {
	var threads atomic.Int64
	return s.pool.Each(ctx, ceilDiv(n, run), func() work.Task {
		comparer := s.comparers[threads.Add(1)-1]
		return func(ctx context.Context, k int) error { return do(ctx, comparer, k*run, min(k*run+run, n)) }
	})
}

func (s *searcher) search(ctx context.Context, row int) ([]Neighbour, error) {
	if s.bounder == nil {
		run := shortRun
		if s.Quick {
			run = longRun
		}
		err := s.inRuns(ctx, len(s.values), run, func(ctx context.Context, comparer Comparer, from, to int) error {
			return s.compareRun(ctx, comparer, row, from, s.values[from:to])
		})
		s.best.choose(s.values, s.query.K, s.query.Radius)
		return s.items(), err
	}

	bound := s.bounder.LowerBounds(row)
	err := s.inRuns(ctx, len(s.values), longRun, func(_ context.Context, _ Comparer, from, to int) error {
		bound(from, s.values[from:to])
		return nil
	})
	// A few promising classes give a first radius, so that few others need sorting.
	s.best.reset(s.query.K, s.query.Radius)
	for _, wanted := range []int{2*s.query.K + 16, math.MaxInt} {
		s.candidates.choose(s.values, wanted, s.best.radius)
		list := s.candidates.list
		err = cmp.Or(err, s.inRuns(ctx, len(list), shortRun, func(ctx context.Context, comparer Comparer, from, to int) error {
			return s.try(ctx, comparer, row, list[from:to])
		}))
		if err != nil || len(list) == 0 || list[len(list)-1].Distance > s.best.radius {
			break
		}
	}
	s.best.trim()
	return s.items(), err
}

// The columns in one task. A long run of sums still fits in the second-level cache.
const shortRun, longRun = 16, 1 << 15

// try compares the row with those candidates whose bounds are within the radius.
func (s *searcher) try(ctx context.Context, comparer Comparer, row int, candidates []Neighbour) (err error) {
	s.lock.Lock()
	radius := s.best.radius
	s.lock.Unlock()
	for _, candidate := range candidates {
		if candidate.Distance > radius {
			break
		}
		var distance float64
		if limited, ok := comparer.(LimitComparer); ok {
			distance, err = limited.CompareWithin(ctx, row, candidate.Item, radius)
		} else {
			distance, err = comparer.Compare(ctx, row, candidate.Item)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		s.values[candidate.Item] = math.NaN() // Within no radius.
		s.lock.Lock()
		s.best.offer(candidate.Item, distance)
		radius = s.best.radius
		s.lock.Unlock()
	}
	return nil
}

// items turns the best classes into the neighbours.
func (s *searcher) items() (found []Neighbour) {
	most := s.query.K
	if s.query.Ties {
		most = math.MaxInt
	}
	for _, class := range s.best.list {
		items := s.best.members.of(class.Item)
		for _, item := range items[:min(len(items), most)] {
			found = append(found, Neighbour{int(item), class.Distance})
		}
	}
	slices.SortFunc(found, Neighbour.compare)
	if len(found) > most {
		return slices.Clone(found[:most])
	}
	return found
}
