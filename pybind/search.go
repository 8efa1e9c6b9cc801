package pybind

import (
	"context"

	"graphmover/gocore/measure/histogram"
	"graphmover/gocore/measure/wwls"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// An index is what searches need of an embedding beyond itself.
type index struct {
	members pairwise.Members
	means   histogram.Index
}

func (x *index) blob() blob {
	return append(indexSections(&x.means), sectionOf(&x.members.Starts), sectionOf(&x.members.Items))
}

// Index makes the index of an embedding its job's result.
func Index(job int64, workers int, specText string, y int64) bool {
	return startMeasure(job, workers, specText, func(ctx context.Context, _ work.Pool, s spec) (_ blob, err error) {
		x := index{members: s.source(y, y, nil).Cols.Members()}
		if s.Measure == "wwls" {
			x.means, err = wwls.IndexMeans(ctx, &adopted(y).clouds)
		}
		return x.blob(), err
	})
}

// Nearest makes its job's result the [pairwise.Neighbours] of the graphs of x among those of y.
func Nearest(job int64, workers int, specText string, x, y, indexOfY int64, k int, radius float64, ties bool) bool {
	return startMeasure(job, workers, specText, func(ctx context.Context, pool work.Pool, s spec) (blob, error) {
		var known index
		known.blob().adopt(view[byte](indexOfY))
		query := pairwise.Query{K: k, Radius: radius, Ties: ties}
		found, err := pairwise.Nearest(ctx, pool, s.source(x, y, &known.means), known.members, query)
		return blob{sectionOf(&found.Starts), sectionOf(&found.List)}, err
	})
}
