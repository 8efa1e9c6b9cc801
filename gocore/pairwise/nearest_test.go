package pairwise_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// ruler compares classes by their difference, which ties often, and bounds that loosely.
type ruler struct{ comparisons *atomic.Int64 }

func (r ruler) Compare(_ context.Context, row, col int) (float64, error) {
	r.comparisons.Add(1)
	return math.Abs(float64(row - col)), nil
}

func (ruler) LowerBounds(row int) func(int, []float64) {
	return func(from int, bounds []float64) {
		for k := range bounds {
			bounds[k] = math.Abs(float64(row-from-k)) * float64(1+(from+k)%4) / 4
		}
	}
}

func TestOneRowSharesTheThreads(t *testing.T) {
	items := make(pairwise.Classes, 70_000)
	for item := range items {
		items[item] = int32(item)
	}
	r := ruler{new(atomic.Int64)}
	for _, newBounder := range []func() pairwise.Bounder{nil, func() pairwise.Bounder { return r }} {
		source := pairwise.Source{Rows: items[:1], Cols: items, NewComparer: func() pairwise.Comparer { return r }, NewBounder: newBounder}
		found, err := pairwise.Nearest(t.Context(), work.Pool{Workers: 4}, source, items.Members(), pairwise.Query{K: 40_000, Radius: math.Inf(1)})
		if err != nil || len(found.List) != 40_000 {
			t.Fatalf("%d neighbours, error %v", len(found.List), err)
		}
		for k, neighbour := range found.List {
			if neighbour != (pairwise.Neighbour{Item: k, Distance: float64(k)}) {
				t.Fatalf("neighbour %d is %v", k, neighbour)
			}
		}
	}
}

func TestNearestEqualsSortingAndSkipsMostPairs(t *testing.T) {
	const classes = 300
	items := make(pairwise.Classes, 2*classes)
	for item, random := 0, rand.New(rand.NewPCG(0, 0)); item < len(items); item++ {
		if items[item] = int32(item); item >= classes {
			items[item] = random.Int32N(classes)
		}
	}
	inf := math.Inf(1)
	for _, query := range []pairwise.Query{{K: 1, Radius: inf}, {K: 9, Radius: inf}, {K: 4, Radius: inf, Ties: true}, {Radius: 3}} {
		r := ruler{new(atomic.Int64)}
		source := pairwise.Source{
			Rows: items, Cols: items,
			NewComparer: func() pairwise.Comparer { return r }, NewBounder: func() pairwise.Bounder { return r },
		}
		found, err := pairwise.Nearest(t.Context(), work.Pool{}, source, items.Members(), query)
		if err != nil || r.comparisons.Load() > classes*classes/10 {
			t.Fatalf("%+v: %d comparisons, error %v", query, r.comparisons.Load(), err)
		}
		for row := 0; row < len(items); row += 7 {
			var want []pairwise.Neighbour
			for col, class := range items {
				want = append(want, pairwise.Neighbour{Item: col, Distance: math.Abs(float64(class - items[row]))})
			}
			slices.SortStableFunc(want, func(a, b pairwise.Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
			n := query.K
			for n < len(want) && (query.K == 0 && want[n].Distance <= query.Radius || query.Ties && want[n].Distance == want[n-1].Distance) {
				n++
			}
			if got := found.List[found.Starts[row]:found.Starts[row+1]]; !slices.Equal(got, want[:n]) {
				t.Fatalf("%+v, row %d: got %v, want %v", query, row, got, want[:n])
			}
		}
	}
}
