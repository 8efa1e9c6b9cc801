package histogram

import (
	"context"
	"math"
	"sort"

	"graphmover/gocore/measure"
	"graphmover/gocore/pairwise"
)

// Products returns the source of the kernel that sums the products of the bins.
func Products(x, y *Embedding, form measure.Form) pairwise.Source {
	return source(x, y, false, form.Finish(x.selves(false), y.selves(false)))
}

// Intersections returns the source of the kernel that sums the minima of the bins.
func Intersections(x, y *Embedding, form measure.Form) pairwise.Source {
	return source(x, y, true, form.Finish(x.selves(true), y.selves(true)))
}

// Differences returns the source of the L1 distance, times a factor.
func Differences(x, y *Embedding, factor float64) pairwise.Source {
	rowSums, colSums := x.selves(true), y.selves(true)
	return source(x, y, true, func(row, col int, shared float64) float64 {
		return factor * max((rowSums[row]-shared)+(colSums[col]-shared), 0)
	})
}

// selves returns each class's kernel with itself.
func (e *Embedding) selves(minima bool) []float64 {
	sums := make([]float64, len(e.Starts)-1)
	for class := range sums {
		for _, entry := range e.histogram(class) {
			if minima {
				sums[class] += entry.Value
			} else {
				sums[class] += float64(entry.Value * entry.Value)
			}
		}
	}
	return sums
}

func source(x, y *Embedding, minima bool, finish func(row, col int, value float64) float64) pairwise.Source {
	c := &comparer{x: x, y: y, minima: minima, inY: make([]int32, x.Bins.Len())}
	for bin, hash := range x.Bins.Hashes {
		if c.inY[bin] = int32(bin); x != y {
			c.inY[bin] = y.Bins.Find(hash)
		}
	}
	return pairwise.Source{
		Rows: x.ClassOf, Cols: y.ClassOf, Symmetric: x == y, Finish: finish, Quick: true,
		NewComparer: func() pairwise.Comparer { return c },
	}
}

// A comparer goes through y's index, so it touches only the bins that two histograms share.
type comparer struct {
	x, y   *Embedding
	inY    []int32 // For each bin of x, the same in y or -1.
	minima bool
}

func (c *comparer) Compare(_ context.Context, row, col int) (float64, error) {
	var value [1]float64
	c.CompareRun(row, col, value[:])
	return value[0], nil
}

func (c *comparer) CompareRun(row, from int, values []float64) {
	clear(values)
	for _, own := range c.x.histogram(row) {
		bin := c.inY[own.Index]
		if bin < 0 {
			continue
		}
		list := c.y.Index[c.y.IndexStarts[bin]:c.y.IndexStarts[bin+1]]
		list = list[sort.Search(len(list), func(k int) bool { return list[k].Index >= from }):]
		if c.minima {
			addMinima(values, list, from, own.Value)
		} else {
			addProducts(values, list, from, own.Value)
		}
	}
}

func addProducts(values []float64, list []Entry, from int, own float64) {
	for _, other := range list {
		if uint(other.Index-from) >= uint(len(values)) {
			return
		}
		values[other.Index-from] += float64(own * other.Value)
	}
}

func addMinima(values []float64, list []Entry, from int, own float64) {
	for _, other := range list {
		if uint(other.Index-from) >= uint(len(values)) {
			return
		}
		// Positive floats order as their bits do, and integers have a minimum without a branch.
		values[other.Index-from] += math.Float64frombits(min(math.Float64bits(own), math.Float64bits(other.Value)))
	}
}
