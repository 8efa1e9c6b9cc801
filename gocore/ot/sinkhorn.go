package ot

import (
	"context"
	"math"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// A Real is a type that a [Sinkhorn] can compute in.
type Real = vec.Real

// A Sinkhorn scales the kernel exp(-lambda * cost) into a transport plan
// u[i] * kernel[i][j] * v[j]. Each iteration fits v to the columns' weights and
// then u to the rows'.
//
// It multiplies, which is fast, yet matches the iteration in logarithms for any
// lambda: the kernel starts with a 1 in every row and column, and whenever u or v
// grows large both are absorbed into it.
//
// Its data are laid out for [vec.Lines]. Either each lane of a quarter vector is a
// problem of its own, or the lanes are joined as further columns of one problem.
// To pad a row to whole vectors, copy a column and give it no weight.
type Sinkhorn[T Real] struct {
	A, B []T // The weights, by row and by column, each summing to 1.
	U    []T // By row: what u starts from.

	flat   vec.Flat[T]
	lines  vec.Lines[T]
	joined bool
	lambda T

	cost, logKernel, kernel []T
	u, v                    []T
	colSums                 []T // Of the kernel scaled by u alone.
	oversized               bool

	tape         tape[T]
	byRow, byCol []T // Scratch space.
}

// NewSinkhorn returns a solver with no memory yet.
func NewSinkhorn[T Real]() *Sinkhorn[T] {
	return &Sinkhorn[T]{flat: vec.FlatKernels[T](vec.Active()), lines: vec.LineKernels[T](vec.Active())}
}

// Reset prepares for problems of that many rows, each that many vectors long.
func (s *Sinkhorn[T]) Reset(rows, vectors int, joined bool) {
	height, length := rows*vec.Quarter[T](), vectors*vec.Width[T]()
	if rows*length > cap(s.kernel) {
		work.RequireMemory(3*vec.Bytes*float64(rows)*float64(vectors), "a Sinkhorn problem") // With its costs.
	}
	s.joined = joined
	grow(rows*length, &s.logKernel, &s.kernel)
	grow(height, &s.A, &s.U, &s.u, &s.byRow)
	grow(length, &s.B, &s.v, &s.colSums, &s.byCol)
}

func grow[T Real](n int, slices ...*[]T) {
	for _, s := range slices {
		*s = vec.Grow(*s, n)
	}
}

func (s *Sinkhorn[T]) rows() int { return len(s.A) / vec.Quarter[T]() }

// Run makes that many iterations on costs given row by row. With record, it keeps
// what [Sinkhorn.Gradient] needs.
func (s *Sinkhorn[T]) Run(ctx context.Context, cost []T, lambda T, iterations int, record bool) error {
	s.cost, s.lambda = cost, lambda
	s.flat.Scale(s.logKernel, s.cost, -lambda)
	s.begin()
	if record {
		s.tape.reset(s, iterations)
	}
	for t := range iterations {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if s.oversized && record {
			s.tape.endSegment(s.kernel, t)
		}
		s.absorbIfOversized()
		if record {
			copy(s.tape.byRow(t, before), s.u)
		}
		s.iterate()
		if record {
			copy(s.tape.byRow(t, after), s.u)
			copy(s.tape.byCol(t, after), s.v)
		}
	}
	return nil
}

// begin makes the kernel from logKernel, shifted so that no line underflows.
// The columns' shifts vanish into the first v, and the rows' go into u.
func (s *Sinkhorn[T]) begin() {
	s.lines.SubtractColMaxima(s.logKernel, len(s.B))
	s.lines.RowMaxima(s.u, s.logKernel, len(s.B), s.joined)
	s.lines.SubtractByRow(s.u, s.logKernel, len(s.B))
	s.flat.Exp(s.kernel, s.logKernel)
	s.flat.Exp(s.u, s.u)
	s.flat.Multiply(s.u, s.u, s.U, 1)
	s.sumColumns(s.colSums, s.kernel, s.u)
	s.oversized = false
}

func (s *Sinkhorn[T]) sumColumns(byCol, matrix, byRow []T) {
	clear(byCol)
	s.lines.ColDots(byCol, matrix, byRow, s.rows(), vec.Quarter[T]())
}

func (s *Sinkhorn[T]) iterate() {
	s.noteSize(s.flat.Divide(s.v, s.B, s.colSums))
	s.fitRows()
}

// fitRows updates u, and colSums with it.
func (s *Sinkhorn[T]) fitRows() {
	s.sweep(s.colSums, s.u, s.v, func(dots []T, at int) { s.noteSize(s.flat.Divide(dots, s.A[at:], dots)) })
}

// sweep sets byRow to kernel * x, lets change rewrite that, and sets out to
// kernelᵀ * byRow. It goes band by band, so the kernel is fetched only once.
func (s *Sinkhorn[T]) sweep(out, byRow, x []T, change func(dots []T, at int)) {
	const cacheVectors = 32 << 10 / vec.Bytes
	width := vec.Quarter[T]()
	band := max(cacheVectors*vec.Width[T]()/len(x)&^3, 4)
	clear(out)
	for top := 0; top < s.rows(); top += band {
		rows := min(band, s.rows()-top)
		dots, kernel := byRow[top*width:][:rows*width], s.kernel[top*len(x):]
		s.lines.RowDots(dots, kernel, x, s.joined)
		change(dots, top*width)
		s.lines.ColDots(out, kernel, dots, rows, width)
	}
}

// noteSize asks for an absorption well before a kernel entry that underflowed
// could matter. An iteration multiplies a scaling by at most one over a weight.
func (s *Sinkhorn[T]) noteSize(scaling T) {
	limit := 1e40
	if vec.Width[T]() == vec.Width[float32]() {
		limit = 1e9
	}
	s.oversized = s.oversized || float64(scaling) > limit
}

// absorbIfOversized makes the plan the kernel, computed afresh from logarithms, and u and v 1.
func (s *Sinkhorn[T]) absorbIfOversized() {
	if !s.oversized {
		return
	}
	s.oversized = false
	s.flat.Multiply(s.colSums, s.colSums, s.v, 1)
	for j, v := range s.v {
		s.byCol[j], s.v[j] = T(math.Log(float64(v))), 1
	}
	for i, u := range s.u {
		s.byRow[i], s.u[i] = -T(math.Log(float64(u))), 1
	}
	s.lines.SubtractByRow(s.byRow, s.logKernel, len(s.B))
	for at := 0; at < len(s.logKernel); at += len(s.B) {
		s.flat.Mix(s.logKernel[at:][:len(s.B)], s.byCol, 1, 1)
	}
	s.flat.Exp(s.kernel, s.logKernel)
}

// Costs returns, for each problem, the sum of its plan times its costs.
// It ends the run: only [Sinkhorn.Gradient] may follow.
func (s *Sinkhorn[T]) Costs() []T {
	weighted, costs := s.logKernel, s.byCol[:vec.Quarter[T]()]
	s.flat.Multiply(weighted, s.kernel, s.cost, 1)
	s.lines.RowDots(s.byRow, weighted, s.v, s.joined)
	s.flat.Multiply(s.byRow, s.byRow, s.u, 1)
	clear(costs)
	for k, cost := range s.byRow {
		costs[k%vec.Quarter[T]()] += cost
	}
	return costs
}
