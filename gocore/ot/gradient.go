package ot

import (
	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// A tape records a Sinkhorn run. Each iteration has two slots by row and two by
// column. Going forward, three hold u before it and u and v after it. Going
// back, they become the factors of its two outer products in the gradient.
type tape[T Real] struct {
	rows, cols     []T
	height, length int
	iterations     int

	// A segment is the iterations between two absorptions. These are all but the last.
	ends    []int
	kernels []T

	rowPull, colPull, overA, overB, outer []T // Scratch space of Gradient.
}

const before, after = 0, 1

func (t *tape[T]) reset(s *Sinkhorn[T], iterations int) {
	t.height, t.length, t.iterations = len(s.A), len(s.B), iterations
	if n := len(s.kernel) + 2*iterations*(t.height+t.length); n > cap(t.outer)+cap(t.rows)+cap(t.cols) {
		work.RequireMemory(float64(n/vec.Width[T]())*vec.Bytes, "recording Sinkhorn's iterations")
	}
	grow(2*iterations*t.height, &t.rows)
	grow(2*iterations*t.length, &t.cols)
	grow(t.height, &t.rowPull, &t.overA)
	grow(t.length, &t.colPull, &t.overB)
	grow(len(s.kernel), &t.outer)
	t.ends, t.kernels = t.ends[:0], t.kernels[:0]
}

func (t *tape[T]) byRow(iteration, slot int) []T {
	return t.rows[(2*iteration+slot)*t.height:][:t.height]
}

func (t *tape[T]) byCol(iteration, slot int) []T {
	return t.cols[(2*iteration+slot)*t.length:][:t.length]
}

func (t *tape[T]) endSegment(kernel []T, end int) {
	if n := len(t.kernels) + len(kernel); n > cap(t.kernels) {
		work.RequireMemory(2*float64(n/vec.Width[T]())*vec.Bytes, "recording Sinkhorn's iterations")
	}
	t.ends, t.kernels = append(t.ends, end), append(t.kernels, kernel...)
}

// Gradient overwrites a recorded run's costs with the derivative of [Sinkhorn.Costs]
// with respect to them, through every iteration. That is not the plan: a change
// of cost moves the plan too.
func (s *Sinkhorn[T]) Gradient() {
	t, weighted, gradient := &s.tape, s.logKernel, s.cost
	// One over a weight is weight / weight², which makes it 0 for padding.
	s.flat.Multiply(t.overA, s.A, s.A, 1)
	s.flat.Divide(t.overA, s.A, t.overA)
	s.flat.Multiply(t.overB, s.B, s.B, 1)
	s.flat.Divide(t.overB, s.B, t.overB)

	// A pull is lambda times the derivative with respect to the logarithm of a scaling.
	s.flat.Scale(t.rowPull, s.byRow, s.lambda)
	s.sumColumns(t.colPull, weighted, s.u)
	s.flat.Multiply(t.colPull, t.colPull, s.v, s.lambda)

	// With u and v fixed, the derivative is plan * (1 - lambda * cost).
	clear(t.outer)
	s.addOuterProducts(s.u, s.v, 1)
	s.flat.Multiply(gradient, t.outer, weighted, -s.lambda)

	kernel, end := s.kernel, t.iterations
	for segment := len(t.ends); ; segment-- {
		start := 0
		if segment > 0 {
			start = t.ends[segment-1]
		}
		for iteration := end - 1; iteration >= start; iteration-- {
			s.undo(iteration, kernel)
		}
		s.addOuterProducts(t.rows[2*start*t.height:], t.cols[2*start*t.length:], 2*(end-start))
		s.flat.AddProducts(gradient, t.outer, kernel)
		if segment == 0 {
			return
		}
		clear(t.outer)
		kernel, end = t.kernels[(segment-1)*len(kernel):][:len(kernel)], start
	}
}

// undo carries the pulls back through one iteration.
func (s *Sinkhorn[T]) undo(iteration int, kernel []T) {
	t := &s.tape
	alpha, v := t.byRow(iteration, after), t.byCol(iteration, after)
	s.flat.Multiply(alpha, alpha, t.rowPull, 1)
	s.flat.Multiply(alpha, alpha, t.overA, 1)
	s.sumColumns(s.byCol, kernel, alpha)

	beta := t.byCol(iteration, before)
	s.flat.Multiply(beta, s.byCol, v, -1)
	if iteration == t.iterations-1 {
		s.flat.Mix(beta, t.colPull, 1, 1)
	}
	s.flat.Multiply(beta, beta, v, 1)
	s.flat.Multiply(beta, beta, t.overB, 1)
	if iteration > 0 {
		s.lines.RowDots(t.rowPull, kernel, beta, s.joined)
		s.flat.Multiply(t.rowPull, t.rowPull, t.byRow(iteration, before), -1)
	}
}

// addOuterProducts adds to the tape's outer the products of n slots by row and by column.
func (s *Sinkhorn[T]) addOuterProducts(byRow, byCol []T, n int) {
	t := &s.tape
	for row := range s.rows() {
		s.lines.ColDots(t.outer[row*t.length:][:t.length], byCol, byRow[row*vec.Quarter[T]():], n, t.height)
	}
}
