// Package ot solves discrete optimal transport problems.
//
// There is one exact solver, [Simplex], and it works in integers, so it needs
// no tolerances and gives the same bits on every CPU. [EMD] brings real costs
// and weights to it.
//
// There is one entropic solver, [Sinkhorn], which can also differentiate its
// result. [Entropic] drives it to convergence on a single problem.
package ot

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// MassTolerance is how far, relatively, the totals of a Problem's two sides may
// differ. It admits weights that were normalised in float32.
const MassTolerance = 1e-6

// A Problem asks to move the weights A of the rows onto the weights B of the columns.
type Problem struct {
	Rows, Cols int
	A, B       []float64 // Empty means uniform, with a total of 1.
	Cost       []float64 // Row by row.
}

func (p Problem) row(i int) []float64 { return p.Cost[i*p.Cols:][:p.Cols] }

// totals validates the shape and the weights, and returns the sum of each side.
func (p Problem) totals() (a, b float64, err error) {
	if p.Rows < 1 || p.Cols < 1 || len(p.Cost) != p.Rows*p.Cols {
		return 0, 0, fmt.Errorf("the cost matrix needs a row and a column, but is %d by %d with %d entries", p.Rows, p.Cols, len(p.Cost))
	}
	if a, err = total("a", p.A, p.Rows, "rows"); err != nil {
		return 0, 0, err
	}
	if b, err = total("b", p.B, p.Cols, "columns"); err != nil {
		return 0, 0, err
	}
	if math.Abs(a-b) > MassTolerance*max(a, b) {
		return 0, 0, fmt.Errorf("a and b must have the same mass, but sum to %v and %v", a, b)
	}
	return a, b, nil
}

func total(name string, weights []float64, n int, lines string) (float64, error) {
	if len(weights) == 0 {
		return 1, nil
	}
	if len(weights) != n {
		return 0, fmt.Errorf("%s has %d weights, but the cost matrix has %d %s", name, len(weights), n, lines)
	}
	for i, weight := range weights {
		if !(weight >= 0 && weight <= math.MaxFloat64) {
			return 0, fmt.Errorf("%s[%d] is %v; weights must be finite and not negative", name, i, weight)
		}
	}
	sum := floats.SumCompensated(weights)
	if !(sum > 0 && sum <= math.MaxFloat64) {
		return 0, fmt.Errorf("%s sums to %v; its mass must be positive and finite", name, sum)
	}
	return sum, nil
}

// nonFiniteCost names the first cost that is not finite.
func (p Problem) nonFiniteCost() error {
	k := slices.IndexFunc(p.Cost, func(cost float64) bool { return cost-cost != 0 })
	return fmt.Errorf("the cost at row %d, column %d is %v; costs must be finite", k/p.Cols, k%p.Cols, p.Cost[k])
}
