package pairwise

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"graphmover/gocore/work"
)

// MedianPairs is the most pairs that [Median] looks at.
const MedianPairs = 50_000

type pair struct{ row, col int32 }

// Median returns the median positive value between two items of a symmetric
// source, or 0 if there is none. Past [MedianPairs] pairs it uses a fixed sample,
// which does not depend on the order of the items.
//
// If the source's [Matrix] is at hand, passing it saves the comparisons; otherwise pass nil.
func Median(ctx context.Context, pool work.Pool, source Source, matrix []float64) (float64, error) {
	pairs := samplePairs(source.Rows)
	values := make([]float64, len(pairs))
	if matrix != nil {
		first := source.Rows.firstItems()
		for k, p := range pairs {
			values[k] = matrix[first[p.row]*len(source.Cols)+first[p.col]]
		}
	} else if err := comparePairs(ctx, pool, source, pairs, values); err != nil {
		return 0, err
	}
	return PositiveMedian(values), nil
}

// PositiveMedian returns the median of the positive values, or 0 if there are none. It reorders them.
func PositiveMedian(values []float64) float64 {
	values = slices.DeleteFunc(values, func(value float64) bool { return value <= 0 })
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// samplePairs draws from the pairs of items in different classes, so that a set
// of mostly duplicates still yields a full sample. It returns them row by row.
func samplePairs(classes Classes) (pairs []pair) {
	sorted := slices.Sorted(slices.Values(classes))
	before := make([]int, len(sorted)+1) // The pairs of the items before i with items of lower classes.
	for i, class := range sorted {
		lower, _ := slices.BinarySearch(sorted, class)
		before[i+1] = before[i] + lower
	}
	total := before[len(sorted)]
	random := rand.New(rand.NewPCG(0, 0))
	for k := range min(total, MedianPairs) {
		if total > MedianPairs {
			k = random.IntN(total)
		}
		next, _ := slices.BinarySearch(before, k+1)
		pairs = append(pairs, pair{sorted[k-before[next-1]], sorted[next-1]})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(b.row, a.row) })
	return pairs
}

func comparePairs(ctx context.Context, pool work.Pool, source Source, pairs []pair, values []float64) error {
	pool.Progress.Expect(len(pairs))
	run := min(max(len(pairs)/(tasksPerWorker*pool.Size()), 1), tileSide)
	return source.each(ctx, pool, ceilDiv(len(pairs), run), func(ctx context.Context, comparer Comparer, _ *[]float64, task int) error {
		for k := task * run; k < min(task*run+run, len(pairs)) && ctx.Err() == nil; k++ {
			if err := source.compareRun(ctx, comparer, int(pairs[k].row), int(pairs[k].col), values[k:k+1]); err != nil {
				return err
			}
			pool.Progress.Advance(1)
		}
		return nil
	})
}
