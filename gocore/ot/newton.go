package ot

import (
	"context"
	"math"
)

// newton improves v where Sinkhorn's iteration crawls: when the plan nearly falls
// apart into blocks, plain iterations gain a digit in thousands of steps or more.
//
// With u fitted to v, the dual objective is concave in log v, with gradient
// b - c for the plan's column sums c, and Hessian -(diag(c) - planᵀ diag(1/a) plan).
// A product with that costs one sweep, so conjugate gradients find the step.
type newton struct {
	sums, residual, scaled, direction, image, move []float64 // By column.
	savedV                                         []float64
	rowFactors, savedU                             []float64 // By row.
}

// step returns the number of sweeps that it made, at most budget.
func (n *newton) step(ctx context.Context, e *Entropic, misplaced float64, budget int) (sweeps int) {
	const halvings = 6
	if budget <= halvings+1 {
		return 0
	}
	e.absorbIfOversized()
	grow(len(e.B), &n.sums, &n.residual, &n.scaled, &n.direction, &n.image, &n.move, &n.savedV)
	grow(len(e.A), &n.rowFactors, &n.savedU)
	sweeps = n.solve(ctx, e, misplaced, min(budget-halvings-1, 8*len(e.B)))

	// The model is quadratic where the truth is exponential, so go only a few e-folds.
	const farthest = 4
	for j, move := range n.move {
		n.move[j] = max(-farthest, min(move, farthest))
	}
	copy(n.savedU, e.u)
	copy(n.savedV, e.v)
	for length, tries := 1.0, 0; tries < halvings; length, tries = length/2, tries+1 {
		e.flat.Scale(n.scaled, n.move, length)
		e.flat.Exp(n.scaled, n.scaled)
		e.flat.Multiply(e.v, n.savedV, n.scaled, 1)
		e.fitRows()
		// Near the optimum the objective's gain is lost in rounding, and the error must judge.
		if sweeps++; e.marginalError() < misplaced || n.gain(e, length) > 1e-14 {
			return sweeps
		}
	}
	copy(e.v, n.savedV)
	e.fitRows()
	return sweeps + 1
}

// gain returns how much the dual objective rose since u and v were saved.
func (n *newton) gain(e *Entropic, length float64) float64 {
	gain := length * e.flat.Dot(n.move, e.B)
	for i := 0; i < len(e.A); i += len(e.A) / e.rows() {
		gain += e.A[i] * math.Log(e.u[i]/n.savedU[i])
	}
	return gain
}

// solve finds the move roughly, by conjugate gradients preconditioned with the column sums.
func (n *newton) solve(ctx context.Context, e *Entropic, misplaced float64, budget int) (sweeps int) {
	flat := &e.flat
	damping := 1 + misplaced/10 + 1e-13 // It keeps the Hessian definite, and fades with the error.
	flat.Multiply(n.sums, e.v, e.colSums, 1)
	flat.Divide(n.rowFactors, e.u, e.A)
	flat.Multiply(n.rowFactors, n.rowFactors, e.u, 1)
	copy(n.residual, e.B)
	flat.Mix(n.residual, n.sums, 1, -1)
	clear(n.move)
	flat.Divide(n.direction, n.residual, n.sums)

	size := flat.Dot(n.residual, n.direction)
	for goal := size / 400; size > goal && sweeps < budget && ctx.Err() == nil; {
		flat.Multiply(n.scaled, n.direction, e.v, 1)
		e.sweep(n.image, e.byRow, n.scaled, func(dots []float64, at int) { flat.Multiply(dots, dots, n.rowFactors[at:], 1) })
		sweeps++
		flat.Multiply(n.image, n.image, e.v, -1/damping)
		flat.AddProducts(n.image, n.sums, n.direction)
		curvature := flat.Dot(n.direction, n.image)
		if !(curvature > 0) {
			break
		}
		flat.Mix(n.move, n.direction, 1, size/curvature)
		flat.Mix(n.residual, n.image, 1, -size/curvature)
		flat.Divide(n.scaled, n.residual, n.sums)
		next := flat.Dot(n.residual, n.scaled)
		flat.Mix(n.direction, n.scaled, next/size, 1)
		size = next
	}
	return sweeps
}
