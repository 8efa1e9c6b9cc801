package ot

import (
	"context"
	"math"
	"slices"
)

// cell returns the problem's row and column for a cell of the simplex.
func (e *EMD) cell(row, col int) (i, j int) {
	if e.transposed {
		row, col = col, row
	}
	return e.a.index[row], e.b.index[col]
}

// arrangeCosts decides what the simplex sees of the costs, and sets the first grid.
func (e *EMD) arrangeCosts(ctx context.Context) error {
	e.costs = e.problem.Cost
	least, greatest := e.costRange(ctx)
	if math.IsNaN(least) {
		return e.problem.nonFiniteCost()
	}
	e.rows, e.cols, e.transposed = &e.a, &e.b, len(e.b.index) > 2*len(e.a.index)
	if e.transposed {
		e.rows, e.cols = e.cols, e.rows
	}
	rows, cols := len(e.rows.index), len(e.cols.index)
	clear(e.rows.offset)
	clear(e.cols.offset)
	if lopsided := e.dwarfs(max(-least, greatest)); lopsided || e.transposed || rows*cols < len(e.costs) {
		e.gathered = resize(e.gathered, rows*cols)
		for row := 0; row < rows && ctx.Err() == nil; row++ {
			for col := range cols {
				i, j := e.cell(row, col)
				e.gathered[row*cols+col] = e.costs[i*e.problem.Cols+j]
			}
		}
		if e.costs = e.gathered; lopsided {
			e.subtractMinima(ctx)
		}
		least, greatest = e.costRange(ctx)
	}
	e.floor = float64(least * shrink)
	e.ceiling = float64(greatest*shrink) - e.floor
	return ctx.Err()
}

// dwarfs reports whether a magnitude leaves few digits to some of a sample of the costs.
func (e *EMD) dwarfs(magnitude float64) bool {
	for k, step := 0, max(min(e.problem.Rows, e.problem.Cols)/2-1, 1)|1; k < len(e.costs); k += step {
		if size := math.Abs(e.costs[k]); size > 0 && size < magnitude*0x1p-30 {
			return true
		}
	}
	return false
}

// subtractMinima moves each line's least cost into its offset, which changes no
// plan. A huge cost that every plan pays then stops setting the grid.
func (e *EMD) subtractMinima(ctx context.Context) {
	byRow, byCol := e.rows.offset, e.cols.offset
	for col := range byCol {
		byCol[col] = math.Inf(1)
	}
	for row := 0; row < len(byRow) && ctx.Err() == nil; row++ {
		costs := e.costs[row*len(byCol):][:len(byCol)]
		byRow[row] = slices.Min(costs)
		for col, cost := range costs {
			byCol[col] = min(byCol[col], cost-byRow[row], math.MaxFloat64)
		}
	}
	for row := 0; row < len(byRow) && ctx.Err() == nil; row++ {
		for col, first := range byCol {
			second := byRow[row]
			if math.Abs(first) < math.Abs(second) { // The huge one must cancel before it can swallow the other.
				first, second = second, first
			}
			cost := &e.costs[row*len(byCol)+col]
			*cost = min(*cost-first-second, math.MaxFloat64)
		}
	}
}

// costRange returns the least and the greatest cost, or NaN if one is not finite.
func (e *EMD) costRange(ctx context.Context) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for run := range slices.Chunk(e.costs, 1<<20) {
		low, high := e.kernels.Range(run)
		if least, greatest = min(least, low), max(greatest, high); ctx.Err() != nil {
			break
		}
	}
	return least, greatest
}
