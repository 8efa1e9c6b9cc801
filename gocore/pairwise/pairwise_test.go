package pairwise_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// gap compares classes as numbers on a line, and counts its calls.
type gap struct{ calls *atomic.Int64 }

func (g gap) Compare(_ context.Context, row, col int) (float64, error) {
	g.calls.Add(1)
	return math.Abs(float64(row - col)), nil
}

func gaps(rows, cols pairwise.Classes) (pairwise.Source, *atomic.Int64) {
	calls := new(atomic.Int64)
	return pairwise.Source{
		Rows: rows, Cols: cols, Symmetric: slices.Equal(rows, cols),
		NewComparer: func() pairwise.Comparer { return gap{calls} },
	}, calls
}

func shuffled(items, classes int) pairwise.Classes {
	result := make(pairwise.Classes, items)
	for item, k := range rand.New(rand.NewPCG(uint64(items), 0)).Perm(items) {
		result[item] = int32(k % classes)
	}
	return result
}

func ExampleMatrix() {
	source, _ := gaps(pairwise.Classes{0, 1, 0}, pairwise.Classes{0, 1, 2})
	out := make([]float64, 9)
	err := pairwise.Matrix(context.Background(), work.Pool{}, source, out)
	fmt.Println(out, err)
	// Output: [0 1 2 1 0 1 0 1 2] <nil>
}

func TestMatrixComparesEachPairOfClassesOnce(t *testing.T) {
	for _, c := range []struct {
		rows, cols pairwise.Classes
		want       int64
	}{
		{shuffled(1700, 1500), shuffled(1700, 1500), 1500 * 1501 / 2},
		{shuffled(9, 7), shuffled(9, 7), 28},
		{shuffled(40, 33), shuffled(600, 257), 33 * 257},
		{nil, shuffled(3, 3), 0},
		{shuffled(3, 3), nil, 0},
	} {
		for _, workers := range []int{1, 5} {
			source, calls := gaps(c.rows, c.cols)
			pool, out := work.Pool{Workers: workers, Progress: new(work.Progress)}, make([]float64, len(c.rows)*len(c.cols))
			if err := pairwise.Matrix(t.Context(), pool, source, out); err != nil {
				t.Fatal(err)
			}
			for k, got := range out {
				if want := math.Abs(float64(c.rows[k/len(c.cols)] - c.cols[k%len(c.cols)])); got != want {
					t.Fatalf("cell %d is %v, want %v", k, got, want)
				}
			}
			if got := [...]int64{calls.Load(), pool.Progress.Done(), pool.Progress.Total()}; got != [...]int64{c.want, c.want, c.want} {
				t.Errorf("calls, done and total are %v, want %d", got, c.want)
			}
		}
	}
}

func TestMedian(t *testing.T) {
	for _, c := range []struct {
		classes   pairwise.Classes
		tolerance float64
	}{{shuffled(4, 4), 0}, {shuffled(300, 100), 0}, {shuffled(1000, 900), 0.02}} {
		source, _ := gaps(c.classes, c.classes)
		matrix := make([]float64, len(c.classes)*len(c.classes))
		if err := pairwise.Matrix(t.Context(), work.Pool{}, source, matrix); err != nil {
			t.Fatal(err)
		}
		positive := slices.DeleteFunc(slices.Sorted(slices.Values(matrix)), func(v float64) bool { return v == 0 })
		want := (positive[len(positive)/2-1] + positive[len(positive)/2]) / 2

		solved, _ := pairwise.Median(t.Context(), work.Pool{}, source, nil)
		read, _ := pairwise.Median(t.Context(), work.Pool{}, source, matrix)
		slices.Reverse(c.classes)
		reordered, _ := pairwise.Median(t.Context(), work.Pool{}, source, nil)
		if math.Abs(solved-want) > c.tolerance*want || read != solved || reordered != solved {
			t.Errorf("medians %v, %v and %v, want %v", solved, read, reordered, want)
		}
	}
}
