package ot

import "graphmover/gocore/internal/vec"

// Exceeds reports whether a quick lower bound proves the optimal cost to be above
// a limit. It changes nothing that [Simplex.Solve] needs.
//
// Any potentials with u[row] + v[col] <= cost bound the optimum. It tries two pairs:
// each column's least cost with what that leaves the rows, and the reverse.
func (s *Simplex[T]) Exceeds(limit float64) bool {
	g := &s.greedy
	g.bias, g.sums, g.least = vec.Grow(g.bias, s.strips()*vec.Width[T]()), resize(g.sums, s.rows), resize(g.least, s.rows)
	for col := s.cols; col < len(g.bias); col++ {
		g.bias[col] = closed[T]()
	}
	// The bias is minus v, and the rows' potentials are minus u.
	clear(s.potential[s.cols:])
	if s.raiseColumns()+s.raiseRows() > limit {
		return true
	}
	clear(g.bias[:s.cols])
	return s.raiseRows()+s.raiseColumns() > limit
}

// raiseRows makes u as great as v allows, and returns its part of the bound.
func (s *Simplex[T]) raiseRows() (bound float64) {
	g := &s.greedy
	for row := range g.least {
		g.least[row] = vec.Max[T]()
	}
	for k := range s.strips() {
		s.kernels.FoldRows(g.sums, g.least, s.Strip(k), s.lanesOf(g.bias, k))
	}
	for row, least := range g.least {
		s.potential[s.cols+row] = -least
		bound += float64(least) * float64(s.Supply[row])
	}
	return bound
}

// raiseColumns makes v as great as u allows, and returns its part of the bound.
func (s *Simplex[T]) raiseColumns() (bound float64) {
	rowPotential, width := s.potential[s.cols:], vec.Width[T]()
	for k := range s.strips() {
		strip, bias := s.Strip(k), s.lanesOf(s.greedy.bias, k)
		for lane := range bias {
			bias[lane] = closed[T]() // Against this, every lane has a negative reduced cost.
		}
		s.kernels.Price(strip, rowPotential, bias, &s.bestRow[0], true)
		for lane, row := range s.bestRow[:len(bias)] {
			least := strip[int(row)*width+lane] + rowPotential[row]
			bias[lane] = -least
			bound += float64(least) * float64(s.Demand[k*width+lane])
		}
	}
	return bound
}
