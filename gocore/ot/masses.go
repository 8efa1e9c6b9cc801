package ot

import (
	"iter"
	"math"
	"slices"
)

// A side is the rows or the columns of a Problem that have mass, in whole units.
type side struct {
	index  []int
	mass   []int64
	offset []float64 // What has been taken off each of the line's costs.
}

// roundMasses fills both sides with the same number of units, and returns that
// number and the weight that it stands for.
func roundMasses(p Problem, rows, cols *side) (units int64, weight float64, err error) {
	totalA, totalB, err := p.totals()
	if err != nil {
		return 0, 0, err
	}
	// With a multiple of Rows*Cols units, uniform weights round to themselves,
	// provided that float64 errors stay below half a unit.
	limit := float64(min(MaxMass(max(p.Rows, p.Cols))/2, 1<<50))
	largest := max(largestShare(p.A, totalA, p.Rows), largestShare(p.B, totalB, p.Cols))
	_, exponent := math.Frexp(limit / (largest * float64(len(p.Cost))))
	units = int64(len(p.Cost)) << max(exponent-1, 0)
	rows.share(units, p.A, totalA, p.Rows)
	cols.share(units, p.B, totalB, p.Cols)
	return units, totalA, nil
}

func largestShare(weights []float64, total float64, n int) float64 {
	if len(weights) == 0 {
		return 1 / float64(n)
	}
	return slices.Max(weights) / total
}

// share divides the units among n lines in proportion to their weights.
func (s *side) share(units int64, weights []float64, total float64, n int) {
	s.index, s.mass = s.index[:0], s.mass[:0]
	left, mass := units, units/int64(n)
	for i := range n {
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

// missing yields the lines below n that have no mass.
func (s *side) missing(n int) iter.Seq[int] {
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
