package nn

import (
	"math/bits"
	"slices"

	"graphmover/gocore/internal/vec"
)

// Near returns an encoder that gives the same values and gradients in a Frozen Pass, and is
// faster on inputs like these. It lasts as long as p's trip, and until the weights change.
func (n Network[T]) Near(p *Pass[T], inputs Matrix[T]) Network[T] {
	const leastWidening = 4 // Short of this, the tangent's own products cost what it saves.
	if len(n) < 4 {
		return n
	}
	inner, isInner := n[1].(*Linear[T])
	rectify, isRectifier := n[2].(rectifier[T])
	outer, isOuter := n[3].(*Linear[T])
	if !isInner || !isRectifier || !isOuter || inner.Bias != nil || inner.Weight.Value.Cols < leastWidening*inputs.Cols {
		return n
	}
	typical := vec.Dense(1, inputs.Cols, columnMeans(p, inputs, Matrix[T]{}))
	return slices.Concat(n[:1], Network[T]{newTangent(p, inner.Weight.Value, rectify.slope, outer.Weight.Value, typical)}, n[4:])
}

// A tangent computes rectify(x inner) outer, where x is narrow and the layer between is wide.
//
// Around a typical x that function is linear, so one small matrix stands for both
// products. Each unit that some other x takes across its kink then adds a correction.
// On graphs of one dataset, a tenth to a third of the units cross.
type tangent[T Real] struct {
	inner, linear, linearT Matrix[T]
	active                 []uint64 // A bit for each unit, set where the typical x makes it positive.

	// By unit, padded to whole vectors: its column of inner, and its row of outer times the change of slope.
	inlets, outlets Matrix[T]
}

func newTangent[T Real](p *Pass[T], inner Matrix[T], slope T, outer, typical Matrix[T]) *tangent[T] {
	units := inner.Cols
	t := &tangent[T]{inner: inner, active: make([]uint64, (units+63)/64), inlets: p.padded(units, inner.Rows), outlets: p.padded(units, outer.Cols)}
	levels, sloped := p.Product(typical, inner).Data, p.Matrix(inner.Rows, units)
	for i := range inner.Rows {
		p.Rectify(sloped.Row(i), inner.Row(i), levels, slope)
	}
	t.linear = p.Product(sloped, outer)
	t.linearT = p.Transposed(t.linear)
	p.tiles.Transpose(t.inlets, inner)
	for unit, level := range levels {
		change := 1 - slope
		if level > 0 {
			t.active[unit/64], change = t.active[unit/64]|1<<(unit%64), -change
		}
		p.Scale(t.outlets.Row(unit)[:outer.Cols], outer.Row(unit), change)
	}
	return t
}

// padded returns a matrix whose rows go on with zeros to whole vectors.
func (p *Pass[T]) padded(rows, cols int) Matrix[T] {
	m := p.Matrix(rows, vec.Padded[T](cols))
	for i := 0; i < rows && cols < m.Cols; i++ {
		clear(m.Row(i)[cols:])
	}
	return m
}

// Forward implements [Layer].
func (t *tangent[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	const bandRows = 6 // The wide layer exists only a band at a time, in cache.
	units, words, quarter := t.inner.Cols, len(t.active), vec.Quarter[T]()
	y, levels, byUnit := p.Product(x, t.linear), p.Matrix(bandRows, units), p.Matrix(units, quarter).Data
	xRow, yRow := p.padded(1, x.Cols).Data, p.padded(1, y.Cols).Data
	crossed, picks := make([]uint64, x.Rows*words), make([]int32, units)

	for i := range x.Rows {
		if rows := min(bandRows, x.Rows-i); i%bandRows == 0 {
			p.tiles.Product(levels.Band(0, rows), x.Band(i, i+rows), t.inner, false, false)
		}
		level := levels.Row(i % bandRows)
		for w, active := range t.active {
			crossed[i*words+w] = (p.Positives(level[64*w:]) ^ active) & (1<<min(units-64*w, 64) - 1)
		}
		picks = setBits(picks, crossed[i*words:][:words])
		spread(byUnit, level, picks)
		copy(yRow, y.Row(i))
		p.lines.PickedColDots(yRow, t.outlets.Data, byUnit, picks, quarter)
		copy(y.Row(i), yRow)
	}

	return y, func(dy Matrix[T]) Matrix[T] {
		dx := p.Product(dy, t.linearT)
		for i := range x.Rows {
			picks = setBits(picks, crossed[i*words:][:words])
			copy(yRow, dy.Row(i))
			p.lines.PickedRowDots(byUnit[:len(picks)*quarter], t.outlets.Data, yRow, picks, true)
			copy(xRow, dx.Row(i))
			p.lines.PickedColDots(xRow, t.inlets.Data, byUnit, picks, quarter)
			copy(dx.Row(i), xRow)
		}
		return dx
	}
}

// spread repeats each picked value through a quarter of a vector, and may write past the last.
//
//go:noinline
func spread[T Real](quarters, values []T, picks []int32) {
	for k, pick := range picks {
		quarter, value := (*[4]T)(quarters[k*vec.Quarter[T]():][:4]), values[pick]
		quarter[0], quarter[1], quarter[2], quarter[3] = value, value, value, value
	}
}

// setBits lists the bits that are set, in the memory of list.
//
//go:noinline
func setBits(list []int32, words []uint64) []int32 {
	list, n := list[:cap(list)], 0
	for w, word := range words {
		for ; word != 0; word &= word - 1 {
			list[n], n = int32(64*w+bits.TrailingZeros64(word)), n+1
		}
	}
	return list[:n]
}
