package walk

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/wl"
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
// more gives mask * (A W Bᵀ). Both products sum rows, so each step leaves W transposed.
type labelled struct {
	x, y  *measure.Graphs
	decay float64
	flat  vec.Flat[float64]
	tiles vec.Tiles[float64]
	lines vec.Lines[float64]

	// In both orientations, with rows padded by zeros to whole vectors.
	masks, walks, halves [2]vec.Matrix[float64]
}

type factor struct {
	*measure.Graphs
	first, end int
}

func newLabelled(x, y *measure.Graphs, decay float64) *labelled {
	path := vec.Active()
	return &labelled{
		x: x, y: y, decay: decay,
		flat: vec.FlatKernels[float64](path), tiles: vec.TileKernels[float64](path), lines: vec.LineKernels[float64](path),
	}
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
	factors := [2]factor{a, b}
	for k := range factors {
		rows, cols := factors[k].labels(), factors[1-k].labels()
		for _, matrix := range []*vec.Matrix[float64]{&c.masks[k], &c.walks[k], &c.halves[k]} {
			stride := vec.Padded[float64](len(cols))
			*matrix = vec.Matrix[float64]{Rows: len(rows), Cols: len(cols), Stride: stride, Data: measure.Zeros(matrix.Data, len(rows), stride)}
		}
	}
	for i, label := range a.labels() {
		row := c.masks[0].Row(i)
		for j, other := range b.labels() {
			if label == other {
				row[j] = 1
			}
		}
	}
	c.tiles.Transpose(c.masks[1], c.masks[0])
	copy(c.walks[0].Data, c.masks[0].Data)

	symmetric := a.symmetric() && b.symmetric()
	return sum(ctx, func(steps int) float64 {
		now, next := steps%2, 1-steps%2
		c.sumSuccessors(c.halves[now], c.walks[now], factors[now])
		c.tiles.Transpose(c.halves[next], c.halves[now])
		c.sumSuccessors(c.walks[next], c.halves[next], factors[next])
		c.flat.Multiply(c.walks[next].Data, c.walks[next].Data, c.masks[next].Data, c.decay)
		walks := c.walks[now].Data
		if !symmetric {
			return c.flat.Dot(walks, c.masks[now].Data)
		}
		// Walks of twice these steps, and of one more, are pairs of walks from their middle.
		c.tiles.Transpose(c.halves[now], c.walks[next])
		return c.flat.Dot(walks, walks) + c.flat.Dot(walks, c.halves[now].Data)
	})
}

// symmetric reports whether every arc has its reverse. In [measure.Graphs], successors are sorted.
func (f factor) symmetric() bool {
	for v := f.first; v < f.end; v++ {
		for _, u := range f.Successors(v) {
			if _, found := slices.BinarySearch(f.Successors(int(u)), int32(v)); !found {
				return false
			}
		}
	}
	return true
}

func (f factor) labels() []wl.Hash { return f.Labels[f.first:f.end] }

// sumSuccessors sets each node's row of dst to the sum of its successors' rows of src.
func (c *labelled) sumSuccessors(dst, src vec.Matrix[float64], f factor) {
	for v := range dst.Rows {
		c.lines.SumRows(dst.Data[v*dst.Stride:][:dst.Stride], src.Data, f.Successors(f.first+v), f.first)
	}
}
