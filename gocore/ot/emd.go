package ot

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// An EMD solves problems with real costs and weights by rounding both onto grids
// about as fine as a float64. It reuses its memory from one problem to the next.
type EMD struct {
	simplex *Simplex[int64]
	problem Problem

	rows, cols side
	massUnit   float64 // The weight that one unit of integer mass stands for.
	costScale  scale
	ceiling    float64 // Costs above this are lowered to it before rounding.
}

// A side is the rows or the columns that have mass; the simplex sees no others.
type side struct {
	index  []int
	mass   []int64
	offset []float64 // Taken off each cost of the line, which changes no plan.
}

// NewEMD returns a solver with no memory yet.
func NewEMD() *EMD { return &EMD{simplex: NewSimplex[int64]()} }

// Solve returns the optimal cost. The problem must stay unchanged while
// [EMD.Plan] and [EMD.Potentials] are in use.
func (e *EMD) Solve(ctx context.Context, problem Problem) (float64, error) {
	e.problem = problem
	if err := e.roundMasses(); err != nil {
		return 0, err
	}
	if err := problem.checkCosts(); err != nil {
		return 0, err
	}
	if err := work.CheckMemory(EMDBytes(len(e.rows.index), len(e.cols.index)), "solving the transport problem"); err != nil {
		return 0, err
	}
	e.ceiling = e.findOffsets()
	for {
		e.roundCosts()
		copy(e.simplex.Supply, e.rows.mass)
		copy(e.simplex.Demand, e.cols.mass)
		if err := e.simplex.Solve(ctx); err != nil {
			return 0, err
		}
		if !e.lowerCeiling() {
			break
		}
	}
	var cost float64
	e.flows(func(i, j int, weight float64) { cost += float64(weight * problem.row(i)[j]) })
	if cost-cost != 0 {
		return 0, errors.New("the optimal cost overflows a float64")
	}
	return cost, nil
}

// Forget drops the solver's references to the last problem's slices.
func (e *EMD) Forget() { e.problem = Problem{} }

// EMDBytes returns the memory that an EMD needs for a problem of that shape.
func EMDBytes(rows, cols int) float64 { return 8 * float64(rows+32) * float64(cols+32) }

func (e *EMD) roundMasses() error {
	p := e.problem
	totalA, totalB, err := p.totals()
	if err != nil {
		return err
	}
	// With a multiple of rows*cols in all, uniform weights round to themselves,
	// provided that float64 errors stay below half a unit.
	largest := max(largestShare(p.A, totalA, p.Rows), largestShare(p.B, totalB, p.Cols))
	_, exponent := math.Frexp(float64(min(MaxMass(p.Rows)/2, 1<<50)) / (largest * float64(len(p.Cost))))
	units := int64(len(p.Cost)) << max(exponent-1, 0)
	e.massUnit = totalA / float64(units)
	e.rows.round(p.A, totalA, p.Rows, units)
	e.cols.round(p.B, totalB, p.Cols, units)
	return nil
}

func largestShare(weights []float64, total float64, n int) float64 {
	if len(weights) == 0 {
		return 1 / float64(n)
	}
	return slices.Max(weights) / total
}

// round shares out units of mass in proportion to the weights.
func (s *side) round(weights []float64, total float64, n int, units int64) {
	s.index, s.mass = s.index[:0], s.mass[:0]
	left := units
	for i := range n {
		mass := units / int64(n)
		if len(weights) > 0 {
			mass = int64(float64(weights[i]/total*float64(units)) + 0.5)
		}
		if mass > 0 {
			s.index, s.mass, left = append(s.index, i), append(s.mass, mass), left-mass
		}
	}
	for k := 0; left != 0; k = (k + 1) % len(s.mass) {
		if step := max(-1, min(left, 1)); s.mass[k] > 1 {
			s.mass[k] += step
			left -= step
		}
	}
	s.offset = resize(s.offset, len(s.index))
}

// Costs are quartered on the way in, so that their differences cannot overflow.
const quarter = 0.25

// findOffsets leaves a zero in every row and column, and returns the greatest cost that remains.
func (e *EMD) findOffsets() (highest float64) {
	for c := range e.cols.offset {
		e.cols.offset[c] = math.Inf(1)
	}
	for r, i := range e.rows.index {
		row, least := e.problem.row(i), math.Inf(1)
		for _, j := range e.cols.index {
			least = min(least, row[j])
		}
		e.rows.offset[r] = least * quarter
		for c, j := range e.cols.index {
			cost := float64(row[j]*quarter) - e.rows.offset[r]
			e.cols.offset[c], highest = min(e.cols.offset[c], cost), max(highest, cost)
		}
	}
	return highest
}

// excess returns a cost less the offsets of its row and column.
func (e *EMD) excess(r, c int) float64 {
	return float64(e.problem.row(e.rows.index[r])[e.cols.index[c]]*quarter) - e.rows.offset[r] - e.cols.offset[c]
}

// A scale is a power of two, as two factors because it may exceed a float64.
type scale struct{ first, second float64 }

func (e *EMD) roundCosts() {
	rows, cols := len(e.rows.index), len(e.cols.index)
	_, exponent := math.Frexp(e.ceiling)
	exponent = 62 - bits.Len(uint(min(rows, cols))) - exponent
	e.costScale = scale{math.Ldexp(1, exponent/2), math.Ldexp(1, exponent-exponent/2)}

	e.simplex.Reset(rows, cols)
	clear(e.simplex.Strip(vec.Vectors[int64](cols) - 1))
	for r := range rows {
		for c := range cols {
			*e.simplex.Cell(r, c) = int64(min(e.excess(r, c), e.ceiling) * e.costScale.first * e.costScale.second)
		}
	}
}

// lowerCeiling reports whether costs that no plan would pay, such as 1e30 for a
// forbidden cell, made the grid so coarse that the problem must be solved again.
//
// Any better plan differs from this one by cycles. A cycle saves at most
// min(rows, cols) costs that this plan pays, so it cannot afford a cell dearer
// than their sum, and lowering such cells changes no optimum.
func (e *EMD) lowerCeiling() bool {
	var dearest float64
	for flow := range e.simplex.Flows() {
		if !e.isNoise(flow) {
			dearest = max(dearest, e.excess(flow.Row, flow.Col))
		}
	}
	const worthwhile = 1 << 10
	ceiling := dearest * float64(min(len(e.rows.index), len(e.cols.index))+1)
	if ceiling*worthwhile >= e.ceiling {
		return false
	}
	e.ceiling = ceiling
	if ceiling == 0 { // The plan is as good as can be, and the offsets alone prove it.
		clear(e.simplex.potential)
	}
	return ceiling > 0
}

// isNoise reports whether rounding the weights could alone have caused a flow.
func (e *EMD) isNoise(flow Flow) bool { return flow.Mass <= int64(e.problem.Rows+e.problem.Cols) }

// flows visits the plan. It leaves out noise on cells that no real flow could afford.
func (e *EMD) flows(visit func(i, j int, weight float64)) {
	for flow := range e.simplex.Flows() {
		if !e.isNoise(flow) || flow.Mass > 0 && e.excess(flow.Row, flow.Col) <= e.ceiling {
			visit(e.rows.index[flow.Row], e.cols.index[flow.Col], float64(flow.Mass)*e.massUnit)
		}
	}
}

// Plan writes the optimal plan into a matrix of zeros, row by row.
func (e *EMD) Plan(plan []float64) {
	e.flows(func(i, j int, weight float64) { plan[i*e.problem.Cols+j] = weight })
}

// Potentials writes optimal duals: u[i] + v[j] is at most the cost of cell i, j,
// and equals it wherever the plan moves mass.
func (e *EMD) Potentials(u, v []float64) {
	unscale := func(potential int64, offset float64) float64 {
		return (float64(potential)/e.costScale.first/e.costScale.second + offset) / quarter
	}
	for r, i := range e.rows.index {
		u[i] = unscale(e.simplex.RowPotential(r), e.rows.offset[r])
	}
	for c, j := range e.cols.index {
		v[j] = unscale(e.simplex.ColPotential(c), e.cols.offset[c])
	}
	// A line without mass takes the greatest potential that is feasible.
	for j := range e.cols.missing(e.problem.Cols) {
		v[j] = math.Inf(1)
		for _, i := range e.rows.index {
			v[j] = min(v[j], e.problem.row(i)[j]-u[i])
		}
	}
	for i := range e.rows.missing(e.problem.Rows) {
		u[i] = math.Inf(1)
		for j, cost := range e.problem.row(i) {
			u[i] = min(u[i], cost-v[j])
		}
	}
}

// missing yields the lines below n that have no mass.
func (s *side) missing(n int) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for i, next := 0, 0; i < n; i++ {
			if next < len(s.index) && s.index[next] == i {
				next++
			} else if !yield(i) {
				return
			}
		}
	}
}
