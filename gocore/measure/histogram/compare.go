package histogram

import (
	"context"

	"graphmover/gocore/measure"
	"graphmover/gocore/pairwise"
)

// Products returns the source of the kernel that sums the products of the bins.
func Products(x, y *Embedding, form measure.Form) pairwise.Source {
	return source(x, y, false, form.Finish(x.Index.Squares, y.Index.Squares))
}

// Intersections returns the source of the kernel that sums the minima of the bins.
func Intersections(x, y *Embedding, form measure.Form) pairwise.Source {
	return source(x, y, true, form.Finish(x.Index.Sums, y.Index.Sums))
}

// Differences returns the source of the L1 distance, times a factor.
func Differences(x, y *Embedding, factor float64) pairwise.Source {
	rowSums, colSums := x.Index.Sums, y.Index.Sums
	return source(x, y, true, func(row, col int, shared float64) float64 {
		return factor * max((rowSums[row]-shared)+(colSums[col]-shared), 0)
	})
}

func source(x, y *Embedding, minima bool, finish func(row, col int, value float64) float64) pairwise.Source {
	c := &comparer{x: x, y: y, minima: minima, inY: x.Bins.Translate(&y.Bins)}
	return pairwise.Source{
		Rows: x.ClassOf, Cols: y.ClassOf, Symmetric: x == y, Finish: finish, Quick: true,
		NewComparer: func() pairwise.Comparer { return c },
	}
}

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
		if bin := c.inY[own.Bin]; bin >= 0 && c.minima {
			c.y.Index.AddMinima(values, from, bin, own.Value)
		} else if bin >= 0 {
			c.y.Index.AddProducts(values, from, bin, own.Value)
		}
	}
}
