package pairwise

import (
	"cmp"
	"context"
	"math"
	"slices"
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
	var total atomic.Int64
	err = pool.Each(ctx, len(byClass), func() work.Task {
		s := newSearcher(source, members, query)
		return func(ctx context.Context, task int) (err error) {
			row := len(byClass) - 1 - task // The costliest first.
			byClass[row], err = s.search(ctx, row)
			pool.Progress.Advance(1)
			const step = 1 << 22
			if n := int64(len(byClass[row])); total.Add(n)%step < n {
				work.RequireMemory(64*step, "the neighbours")
			}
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
	query    Query
	comparer Comparer
	bounder  Bounder // Or nil.

	values           []float64 // By class: a bound, or without a Bounder the distance.
	best, candidates shortlist
}

func newSearcher(source Source, members Members, query Query) *searcher {
	s := &searcher{Source: source, query: query, comparer: source.NewComparer(), values: make([]float64, members.classes())}
	s.best.members, s.candidates.members = members, members
	if source.NewBounder != nil {
		s.bounder = source.NewBounder()
	}
	return s
}

func (s *searcher) search(ctx context.Context, row int) ([]Neighbour, error) {
	if s.bounder == nil {
		if err := s.compareRun(ctx, s.comparer, row, 0, s.values); err != nil {
			return nil, err
		}
		s.best.choose(s.values, s.query.K, s.query.Radius)
		return s.items(), nil
	}
	// A few promising classes give a first radius, so that few others need sorting.
	s.bounder.LowerBounds(row, s.values)
	s.best.reset(s.query.K, s.query.Radius)
	for _, wanted := range []int{2*s.query.K + 16, math.MaxInt} {
		s.candidates.choose(s.values, wanted, s.best.radius)
		for _, candidate := range s.candidates.list {
			if candidate.Distance > s.best.radius {
				s.best.trim()
				return s.items(), nil
			}
			distance, err := s.compare(ctx, row, candidate.Item)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			s.best.offer(candidate.Item, distance)
			s.values[candidate.Item] = math.NaN() // Within no radius.
		}
	}
	s.best.trim()
	return s.items(), nil
}

func (s *searcher) compare(ctx context.Context, row, col int) (float64, error) {
	if limited, ok := s.comparer.(LimitComparer); ok {
		return limited.CompareWithin(ctx, row, col, s.best.radius)
	}
	return s.comparer.Compare(ctx, row, col)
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

// Equal fractions may round apart, so distances this close tie.
const tie = 1 + 1e-12

// A shortlist keeps the nearest classes that hold some number of items, and all that tie with them.
type shortlist struct {
	members Members
	wanted  int
	radius  float64
	list    []Neighbour
	trimmed int // The length of the list when it was last sorted.
}

func (s *shortlist) reset(wanted int, radius float64) {
	s.wanted, s.radius, s.list, s.trimmed = wanted, radius, s.list[:0], 0
}

// choose starts afresh from a distance for each class.
func (s *shortlist) choose(distances []float64, wanted int, radius float64) {
	s.reset(wanted, radius)
	for class, distance := range distances {
		if distance <= s.radius {
			s.list = append(s.list, Neighbour{class, distance})
			if len(s.list)/4 >= max(wanted, s.trimmed) {
				s.trim()
			}
		}
	}
	s.trim()
}

// offer adds one class, and keeps the radius nearly as tight as it can be.
func (s *shortlist) offer(class int, distance float64) {
	if distance <= s.radius {
		if s.list = append(s.list, Neighbour{class, distance}); len(s.list) > s.trimmed+s.trimmed/8 {
			s.trim()
		}
	}
}

func (s *shortlist) trim() {
	slices.SortFunc(s.list, Neighbour.compare)
	items := 0
	for k, class := range s.list {
		if class.Distance > s.radius {
			s.list = s.list[:k]
			break
		}
		if items += len(s.members.of(class.Item)); items >= s.wanted {
			s.radius = min(s.radius, class.Distance*tie)
		}
	}
	s.trimmed = len(s.list)
}
