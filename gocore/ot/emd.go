package ot

import (
	"context"
	"errors"
	"math"
	"math/bits"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// An EMD solves problems with real costs and weights by rounding both onto grids
// about as fine as a float64. It reuses its memory from one problem to the next.
type EMD struct {
	kernels vec.Grid
	simplex *Simplex[int64]
	problem Problem

	// The simplex sees only the lines that have mass, and sees them transposed
	// if that makes a wide problem tall.
	a, b       side
	rows, cols *side
	transposed bool
	costs      []float64 // As the simplex sees them: the problem's own, or a copy in gathered.
	gathered   []float64

	units  int64 // The whole mass as the simplex sees it.
	weight float64
	moves  []Move

	// The grid of costs starts at floor and ends ceiling above it, both shrunk.
	// Its scale is a power of two, in two factors because it may exceed a float64.
	floor, ceiling, scale0, scale1 float64
}

// Costs shrink by this factor before any subtraction, which then cannot overflow.
const shrink = 0.25

var errCostOverflows = errors.New("the optimal cost overflows a float64")

// NewEMD returns a solver with no memory yet.
func NewEMD() *EMD { return &EMD{kernels: vec.GridKernels(vec.Active()), simplex: NewSimplex[int64]()} }

// EMDBytes bounds the memory that an EMD needs for a problem of that shape.
func EMDBytes(rows, cols int) float64 { return 16 * float64(rows+16) * float64(cols+16) }

// Solve returns the optimal cost. The problem must stay unchanged while
// [EMD.Plan] and [EMD.Potentials] are in use.
func (e *EMD) Solve(ctx context.Context, problem Problem) (cost float64, err error) {
	e.problem = problem
	if e.units, e.weight, err = roundMasses(problem, &e.a, &e.b); err != nil {
		return 0, err
	}
	if err := work.CheckMemory(EMDBytes(len(e.a.index), len(e.b.index)), "solving the transport problem"); err != nil {
		return 0, err
	}
	return e.solve(ctx, false)
}

// Resolve is Solve after the last problem's costs have been changed in place.
// It starts from the last plan, which is quicker if they changed little.
func (e *EMD) Resolve(ctx context.Context) (cost float64, err error) { return e.solve(ctx, true) }

func (e *EMD) solve(ctx context.Context, warm bool) (cost float64, err error) {
	if err := e.arrangeCosts(ctx); err != nil {
		return 0, err
	}
	for again := true; again; again, warm = e.lowerCeiling(), true {
		if err = e.roundCosts(ctx); err == nil && warm {
			err = e.simplex.Resolve(ctx)
		} else if err == nil {
			copy(e.simplex.Supply, e.rows.mass)
			copy(e.simplex.Demand, e.cols.mass)
			err = e.simplex.Solve(ctx)
		}
		if err != nil {
			return 0, err
		}
	}
	e.moves = e.moves[:0]
	for flow := range e.simplex.Flows() {
		if !e.isNoise(flow) || e.height(flow) <= e.ceiling { // No real flow could afford the others.
			i, j := e.cell(flow.Row, flow.Col)
			e.moves = append(e.moves, Move{i, j, float64(flow.Mass) / float64(e.units) * e.weight})
		}
	}
	cost = Total(e.moves, e.problem.Cost, e.problem.Cols)
	if cost-cost != 0 {
		return 0, errCostOverflows
	}
	return cost, nil
}

// Forget drops the solver's references to the last problem's slices.
func (e *EMD) Forget() { e.problem, e.costs = Problem{}, nil }

func (e *EMD) roundCosts(ctx context.Context) error {
	rows, cols, width := len(e.rows.index), len(e.cols.index), vec.Width[int64]()
	_, exponent := math.Frexp(e.ceiling)
	exponent = min(vec.GridBits, 62-bits.Len(uint(max(rows, cols)))) - exponent
	e.scale0, e.scale1 = math.Ldexp(1, exponent/2), math.Ldexp(1, exponent-exponent/2)

	e.simplex.Reset(rows, cols)
	const band = 32 // Rows at a time, so that reading and writing both stay in cache.
	for top := 0; top < rows && ctx.Err() == nil; top += band {
		for left := 0; left < cols; left += width {
			strip := e.simplex.Strip(left / width)[top*width : min(top+band, rows)*width]
			e.kernels.Round(strip, e.costs[top*cols+left:], cols, min(width, cols-left),
				shrink, e.floor, e.ceiling, e.scale0, e.scale1)
		}
	}
	return ctx.Err()
}

// height returns how far a cell's shrunk cost lies above the floor.
func (e *EMD) height(flow Flow) float64 {
	return float64(e.costs[flow.Row*len(e.cols.index)+flow.Col]*shrink) - e.floor
}

// lowerCeiling reports whether costs that no plan would pay, such as 1e30 for a
// forbidden cell, made the grid so coarse that the problem must be solved again.
//
// Any better plan differs from this one by cycles. A cycle saves at most
// min(rows, cols) costs that this plan pays, so it cannot afford a cell dearer
// than their sum, and lowering such cells to the ceiling changes no optimum.
func (e *EMD) lowerCeiling() bool {
	var dearest float64
	for flow := range e.simplex.Flows() {
		if height := e.height(flow); height > dearest && !e.isNoise(flow) {
			dearest = height
		}
	}
	const worthwhile = 16
	ceiling := dearest * float64(min(len(e.rows.index), len(e.cols.index))+1)
	if ceiling*worthwhile >= e.ceiling {
		return false
	}
	e.ceiling = ceiling
	if ceiling == 0 { // The plan pays only the least cost, which alone proves it optimal.
		clear(e.simplex.potential)
	}
	return ceiling > 0
}

// isNoise reports whether rounding the weights could alone have caused a flow.
func (e *EMD) isNoise(flow Flow) bool { return flow.Mass <= int64(e.problem.Rows+e.problem.Cols) }

// A Move is a cell of a plan.
type Move struct {
	Row, Col int
	Weight   float64
}

// Moves returns the cells of the optimal plan that may have weight, until the next solve.
func (e *EMD) Moves() []Move { return e.moves }

// Total returns the sum of the moves' weights times their cells of a matrix.
func Total(moves []Move, matrix []float64, cols int) (total float64) {
	for _, move := range moves {
		total += float64(move.Weight * matrix[move.Row*cols+move.Col])
	}
	return total
}

// Plan writes the optimal plan into a matrix of zeros, row by row.
func (e *EMD) Plan(plan []float64) {
	for _, move := range e.moves {
		plan[move.Row*e.problem.Cols+move.Col] = move.Weight
	}
}

// Potentials writes optimal duals: u[i] + v[j] is at most the cost of cell i, j,
// and equals it wherever the plan moves mass.
func (e *EMD) Potentials(u, v []float64) {
	byRow, byCol := u, v
	if e.transposed {
		byRow, byCol = v, u
	}
	unscale0, unscale1 := 1/e.scale0, 1/e.scale1/shrink
	for row, i := range e.rows.index {
		byRow[i] = float64(float64(e.simplex.RowPotential(row))*unscale0*unscale1) + e.floor/shrink + e.rows.offset[row]
	}
	for col, j := range e.cols.index {
		byCol[j] = float64(float64(e.simplex.ColPotential(col))*unscale0*unscale1) + e.cols.offset[col]
	}
	// A line without mass takes the greatest potential that is feasible, but no more
	// than a line with mass has: a forbidden cell's cost would swamp the others.
	for j := range e.b.missing(e.problem.Cols) {
		v[j] = v[e.b.index[0]]
		for _, i := range e.a.index {
			v[j] = min(v[j], e.problem.row(i)[j]-u[i])
		}
	}
	for i := range e.a.missing(e.problem.Rows) {
		u[i] = u[e.a.index[0]]
		for j, cost := range e.problem.row(i) {
			u[i] = min(u[i], cost-v[j])
		}
	}
}
