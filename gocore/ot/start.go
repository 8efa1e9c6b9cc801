package ot

import "graphmover/gocore/internal/vec"

// start builds the first basis: each row in turn sends its mass to the cheapest
// columns that still have room. Every edge exhausts one of its ends, which
// becomes a child of the other.
func (s *Simplex[T]) start() {
	width := vec.Width[T]()
	closed := vec.Max[T]()/2 + 1 // Above every cost, and safe to add to one.
	s.bias = vec.Grow(s.bias, s.cols)
	clear(s.bias)
	padding := s.bias[s.cols : vec.Vectors[T](s.cols)*width]
	for c := range padding {
		padding[c] = closed
	}

	s.tour.reset(s.rows + s.cols)
	row := 0
	for e := range s.basis {
		col := s.kernels.Cheapest(s.cost[row*width:], s.rows*width, s.bias)
		flow := min(s.Supply[row], s.Demand[col])
		s.basis[e] = edge{int32(row), int32(col), flow}
		s.Supply[row] -= flow
		s.Demand[col] -= flow
		if s.Supply[row] == 0 {
			s.tour.attach(e, s.cols+row, col)
			row++
		} else {
			s.tour.attach(e, col, s.cols+row)
			s.bias[col] = closed
		}
	}
	s.tour.number(s.cols)

	root := s.tour.anchor
	s.potential[root] = 0
	for e := len(s.basis) - 1; e >= 0; e-- {
		row, col := int(s.basis[e].row), int(s.basis[e].col)
		if cost := *s.Cell(row, col); int(s.tour.links[e].child) == col {
			s.potential[col] = s.potential[s.cols+row] + cost
		} else {
			s.potential[s.cols+row] = s.potential[col] - cost
		}
	}
}
