// Package pairwise evaluates a measure over many pairs of items, in parallel.
// It knows nothing of graphs: a measure only supplies a [Source].
package pairwise

import (
	"cmp"
	"context"

	"graphmover/gocore/internal/buckets"
	"graphmover/gocore/work"
)

// A Comparer gives the value of one pair of classes. It serves one thread, and
// may expect to be asked for many columns of a row in succession.
type Comparer interface {
	Compare(ctx context.Context, row, col int) (float64, error)
}

// A RunComparer is a Comparer that is quicker with consecutive columns together.
type RunComparer interface {
	// CompareRun sets values[k] to the value of a row and column from+k.
	CompareRun(row, from int, values []float64)
}

// A LimitComparer is a Comparer that is quicker when only a small value would matter.
type LimitComparer interface {
	// CompareWithin is Compare, but may return infinity for a value above the limit.
	CompareWithin(ctx context.Context, row, col int, limit float64) (float64, error)
}

// A Bounder lets [Nearest] rule out columns without comparing them. It serves one thread.
type Bounder interface {
	// LowerBounds returns a function that sets bounds[k] to at most the row's distance to column
	// from+k, and at least 0. That may serve many threads, until the next call of LowerBounds.
	LowerBounds(row int) func(from int, bounds []float64)
}

// Classes maps items to classes, which are numbered from 0 without gaps. The
// measure cannot tell the items of a class apart, so it compares only one of
// them. Work is spread best when higher classes are the costlier.
type Classes []int32

// firstItems returns the first item of each class.
func (c Classes) firstItems() []int {
	count := 0
	for _, class := range c {
		count = max(count, int(class)+1)
	}
	first := make([]int, count)
	for item := len(c) - 1; item >= 0; item-- {
		first[c[item]] = item
	}
	return first
}

// Members lists the items of each class, ascending, in Items[Starts[class]:Starts[class+1]].
type Members struct{ Starts, Items []int32 }

// Members sorts the items by class.
func (c Classes) Members() Members {
	var byClass buckets.Sort[int32]
	byClass.Reset(len(c.firstItems()))
	for _, class := range c {
		byClass.Expect(int(class), 1)
	}
	items := make([]int32, byClass.Arrange())
	for item, class := range c {
		items[byClass.Place(int(class), 1)] = int32(item)
	}
	return Members{byClass.Starts(), items}
}

func (m Members) classes() int         { return len(m.Starts) - 1 }
func (m Members) of(class int) []int32 { return m.Items[m.Starts[class]:m.Starts[class+1]] }

// A Source is a measure applied to a set of rows and a set of columns.
type Source struct {
	Rows, Cols Classes
	// Symmetric says that Rows and Cols are one set, and that the order within a pair does not matter.
	Symmetric bool

	NewComparer   func() Comparer
	ComparerBytes float64 // A bound on the memory that a Comparer uses.

	NewBounder func() Bounder // Or nil. It excludes Finish.

	// Quick says that a pair takes nanoseconds, so that tiles should be long and few.
	Quick bool

	// Finish, unless nil, rewrites each value that a Comparer gives.
	Finish func(row, col int, value float64) float64
}

// each does n items of work, with a Comparer and scratch space for every thread that memory allows.
func (s Source) each(ctx context.Context, pool work.Pool, n int, do func(ctx context.Context, comparer Comparer, scratch *[]float64, i int) error) error {
	pool, err := pool.Within(s.ComparerBytes, "comparing the two largest graphs")
	if err != nil {
		return err
	}
	return pool.Each(ctx, n, func() work.Task {
		comparer, scratch := s.NewComparer(), new([]float64)
		return func(ctx context.Context, i int) error { return do(ctx, comparer, scratch, i) }
	})
}

// compareRun sets values[k] to the finished value of a row and column from+k.
func (s Source) compareRun(ctx context.Context, comparer Comparer, row, from int, values []float64) (err error) {
	if runs, ok := comparer.(RunComparer); ok {
		runs.CompareRun(row, from, values)
	} else {
		for k := 0; k < len(values) && err == nil && ctx.Err() == nil; k++ {
			values[k], err = comparer.Compare(ctx, row, from+k)
		}
	}
	for k := 0; s.Finish != nil && k < len(values); k++ {
		values[k] = s.Finish(row, from+k, values[k])
	}
	return cmp.Or(err, ctx.Err())
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
