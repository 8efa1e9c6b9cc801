package walk

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
)

// Without labels, the product's walks of a length are the pairs of the two graphs' own.
type unlabelled struct{ x, y *walkCounts }

func newUnlabelled(x, y *measure.Graphs, decay float64) unlabelled {
	newCounts := func(g *measure.Graphs) *walkCounts {
		return &walkCounts{g, math.Sqrt(decay), make([][]float64, len(g.Members)), make([][]float64, len(g.Members)), nil}
	}
	return unlabelled{newCounts(x), newCounts(y)}
}

func (c unlabelled) Compare(ctx context.Context, row, col int) (float64, error) {
	return sum(ctx, func(length int) float64 { return c.x.total(row, length) * c.y.total(col, length) })
}

// walkCounts counts each class's walks as far as they are asked for, each step weighted by the root of the decay.
type walkCounts struct {
	graphs          *measure.Graphs
	weight          float64
	totals, longest [][]float64 // By class: the walks of each length, and the longest of them by first node.
	scratch         []float64
}

func (w *walkCounts) total(class, length int) float64 {
	if length == len(w.totals[class]) {
		first, end := w.graphs.Class(class)
		if length == 0 {
			w.longest[class] = slices.Repeat([]float64{1}, end-first)
		} else {
			w.scratch = append(w.scratch[:0], w.longest[class]...)
			step(w.graphs, first, w.longest[class], w.scratch)
			floats.Scale(w.weight, w.longest[class])
		}
		w.totals[class] = append(w.totals[class], floats.Sum(w.longest[class]))
	}
	return w.totals[class][length]
}

// With labels, the walks from each pair of nodes form a matrix W, and one step
// more gives mask * (A W Bᵀ). Keeping W transposed every other step saves a transposition.
type labelled struct {
	x, y  *measure.Graphs
	decay float64
	flat  vec.Flat[float64]

	masks                [2][]float64
	walks, half, flipped []float64
}

type factor struct {
	*measure.Graphs
	first, end int
}

func newLabelled(x, y *measure.Graphs, decay float64) *labelled {
	return &labelled{x: x, y: y, decay: decay, flat: vec.FlatKernels[float64](vec.Active())}
}

func (c *labelled) Compare(ctx context.Context, row, col int) (float64, error) {
	a, b := factor{Graphs: c.x}, factor{Graphs: c.y}
	a.first, a.end = c.x.Class(row)
	b.first, b.end = c.y.Class(col)
	if c.x.Key(row).Compare(c.y.Key(col)) > 0 { // Rounding must not depend on which came first.
		a, b = b, a
	}
	n, m := a.end-a.first, b.end-b.first
	if n*m == 0 {
		return 0, nil
	}
	c.masks[0], c.walks, c.half = measure.Zeros(c.masks[0], n, m), vec.Grow(c.walks, n*m), vec.Grow(c.half, n*m)
	measure.AddMismatches(c.masks[0], a.Labels[a.first:a.end], b.Labels[b.first:b.end], -1)
	floats.AddConst(1, c.masks[0])
	c.masks[1] = measure.Transpose(c.masks[1], c.masks[0], n, m)
	copy(c.walks, c.masks[0])

	return sum(ctx, func(length int) float64 {
		mask := c.masks[length%2]
		if length > 0 {
			c.sumSuccessors(c.half, c.walks, a)
			c.flipped = measure.Transpose(c.flipped, c.half, a.end-a.first, b.end-b.first)
			c.sumSuccessors(c.walks, c.flipped, b)
			c.flat.Multiply(c.walks, c.walks, mask, c.decay)
			a, b = b, a
		}
		return c.flat.Dot(c.walks, mask)
	})
}

// sumSuccessors sets each node's row of dst to the sum of its successors' rows of src.
func (c *labelled) sumSuccessors(dst, src []float64, f factor) {
	clear(dst)
	length := len(dst) / (f.end - f.first)
	for v := f.first; v < f.end; v++ {
		for _, u := range f.Successors(v) {
			c.flat.Mix(dst[(v-f.first)*length:][:length], src[(int(u)-f.first)*length:], 1, 1)
		}
	}
}
