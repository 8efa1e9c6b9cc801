package nn

import (
	"slices"

	"graphmover/gocore/internal/vec"
)

// Near returns an encoder that gives the same values and gradients in a Frozen Pass, and is
// faster on inputs like these. It lasts as long as p's trip, and until the weights change.
func (n Network[T]) Near(p *Pass[T], inputs Matrix[T]) Network[T] {
	const leastWidening = 8 // Short of this, the tangent's own products cost what it saves.
	// A GCN that widens starts with an aggregation, and then these three.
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
	linear, linearT Matrix[T]

	flipped Matrix[T] // inner, with signs that make a unit positive where it has crossed.
	active  []int32   // The units that the typical x switches on.

	// By unit, padded to whole vectors: its column of flipped, and its row of outer times the change of slope.
	inlets, outlets Matrix[T]
}

func newTangent[T Real](p *Pass[T], inner Matrix[T], slope T, outer, typical Matrix[T]) *tangent[T] {
	units := inner.Cols
	t := &tangent[T]{
		flipped: p.Matrix(inner.Rows, units),
		inlets:  p.padded(units, inner.Rows), outlets: p.padded(units, outer.Cols),
	}
	levels, signs, sloped := p.Product(typical, inner).Data, p.Matrix(1, units).Data, p.Matrix(inner.Rows, units)
	for unit, level := range levels {
		if signs[unit] = 1; level > 0 {
			signs[unit], t.active = -1, append(t.active, int32(unit))
		}
		p.Scale(t.outlets.Row(unit)[:outer.Cols], outer.Row(unit), 1-slope)
	}
	for i := range inner.Rows {
		p.Rectify(sloped.Row(i), inner.Row(i), levels, slope)
		p.Multiply(t.flipped.Row(i), inner.Row(i), signs, 1)
	}
	t.linear = p.SparseProduct(sloped, outer)
	t.linearT = p.Transposed(t.linear)
	p.tiles.Transpose(t.inlets, t.flipped)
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
	units, quarter := t.flipped.Cols, vec.Quarter[T]()
	y, band, picks, crossed := p.Product(x, t.linear), p.Matrix(bandRows, units), make([]int32, units), make([][]int32, x.Rows)
	for top := 0; top < x.Rows && p.ctx.Err() == nil; top += bandRows {
		bottom := min(top+bandRows, x.Rows)
		crossings := band.Band(0, bottom-top)
		p.tiles.Product(crossings, x.Band(top, bottom), t.flipped, false, false)
		p.Rectify(crossings.Data, crossings.Data, crossings.Data, 0)
		p.tiles.SparseProduct(y.Band(top, bottom), crossings, t.outlets, true, picks)
		for i := 0; p.Training && i < crossings.Rows; i++ {
			crossed[top+i] = slices.Clone(p.tiles.NonZeroColumns(picks, crossings.Band(i, i+1)))
			if !slices.ContainsFunc(x.Row(top+i), func(value T) bool { return value != 0 }) {
				crossed[top+i] = t.active // A blank node puts every unit at its kink, which counts as off.
			}
		}
	}

	return y, func(dy Matrix[T]) Matrix[T] {
		dx, byUnit := p.SparseProduct(dy, t.linearT), p.Matrix(units, quarter).Data
		xRow, yRow := p.padded(1, x.Cols).Data, p.padded(1, y.Cols).Data
		for i := 0; i < x.Rows && p.ctx.Err() == nil; i++ {
			picks := crossed[i]
			copy(yRow, dy.Row(i))
			p.lines.PickedRowDots(byUnit[:len(picks)*quarter], t.outlets.Data, yRow, picks, true)
			copy(xRow, dx.Row(i))
			p.lines.PickedColDots(xRow, t.inlets.Data, byUnit, picks, quarter)
			copy(dx.Row(i), xRow)
		}
		return dx
	}
}
