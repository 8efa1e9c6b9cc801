package ot

import (
	"context"
	"iter"
	"math/bits"
	"slices"

	"graphmover/gocore/internal/vec"
)

// An Integer is a type that a [Simplex] can hold costs in. The narrowest that
// [Fits] is the fastest.
type Integer = vec.Lane

// Fits reports whether a Simplex[T] can solve a problem of the given shape whose
// costs lie from 0 to maxCost.
func Fits[T Integer](rows, cols int, maxCost uint64) bool {
	// The costs of a row or a column are summed. So are those along a path, with
	// alternating signs, to make a potential; and pricing adds one more.
	high, sum := bits.Mul64(maxCost, uint64(max(rows, cols)+1))
	return high == 0 && sum < uint64(vec.Max[T]()) && rows < int(vec.Max[T]())
}

// MaxMass returns the greatest supply or demand that a problem with that many rows may have.
func MaxMass(rows int) int64 { return 1 << (62 - massShift(rows)) }

// massShift is the number of low bits that the perturbation of masses needs.
func massShift(rows int) int { return bits.Len(uint(2 * rows)) }

// A Simplex solves transport problems with integer costs and masses exactly, by
// the transportation simplex method. It reuses its memory from one problem to
// the next: call [Simplex.Reset], fill the costs and masses, then call
// [Simplex.Solve].
type Simplex[T Integer] struct {
	// Supply and Demand are the masses of the rows and the columns. They must be
	// positive, at most [MaxMass], and have equal sums. Solve overwrites them.
	Supply, Demand []int64

	kernels    vec.Transport[T]
	rows, cols int
	cost       []T // Strip after strip; see Strip.

	// Nodes are the columns, then the rows. The reduced cost of a cell is its
	// cost + potential[cols+row] - potential[col], which is 0 on the basis.
	potential []T
	basis     []cell  // The edges of a spanning tree of the nodes.
	flow      []int64 // By edge, perturbed.
	tree      tree[T] // One of the next two.

	shortTour, longTour tree[T]
	greedy              greedy[T]
	bestRow             []T // By lane, in the strip priced last.
}

type cell struct{ row, col int32 }

// NewSimplex returns a solver with no memory yet.
func NewSimplex[T Integer]() *Simplex[T] {
	return &Simplex[T]{
		kernels:   vec.TransportKernels[T](vec.Active()),
		shortTour: newTour[T, int16](),
		longTour:  newTour[T, int32](),
		bestRow:   vec.Grow[T](nil, vec.Width[T]()),
	}
}

// Reset prepares for a problem with at least one row and one column.
func (s *Simplex[T]) Reset(rows, cols int) {
	s.rows, s.cols = rows, cols
	s.Supply, s.Demand = resize(s.Supply, rows), resize(s.Demand, cols)
	s.cost = vec.Grow(s.cost, rows*s.strips()*vec.Width[T]())
	s.potential = vec.Grow(s.potential, rows+cols)
	s.basis, s.flow = resize(s.basis, rows+cols-1), resize(s.flow, rows+cols-1)
	if s.tree = s.shortTour; rows+cols > maxShortTour {
		s.tree = s.longTour
	}
}

func (s *Simplex[T]) strips() int { return vec.Vectors[T](s.cols) }

// lanesOf returns the part of a slice by column that belongs to strip k.
func (s *Simplex[T]) lanesOf(byColumn []T, k int) []T {
	return byColumn[k*vec.Width[T]() : min((k+1)*vec.Width[T](), s.cols)]
}

// Strip returns the costs of the kth group of columns that fills a vector, row by
// row. Lanes past the last column are ignored, but must be in the range of costs.
func (s *Simplex[T]) Strip(k int) []T {
	size := s.rows * vec.Width[T]()
	return s.cost[k*size:][:size]
}

// Cell returns the place of one cost.
func (s *Simplex[T]) Cell(row, col int) *T {
	width := uint(vec.Width[T]())
	return &s.cost[(uint(col)/width*uint(s.rows)+uint(row))*width+uint(col)%width]
}

// Solve finds an optimal plan. It fails only if ctx is done.
func (s *Simplex[T]) Solve(ctx context.Context) error {
	s.perturb()
	if err := s.start(ctx); err != nil {
		return err
	}
	return s.improve(ctx)
}

// Resolve is Solve after a change of the costs alone. It starts from the last plan.
func (s *Simplex[T]) Resolve(ctx context.Context) error {
	s.relink()
	s.setPotentials()
	return s.improve(ctx)
}

// perturb adds a crumb of mass to every row, and their sum to the last column.
// No proper subset of the nodes then balances, so every flow of every basis is
// positive, every pivot lowers the cost, and the method cannot cycle.
func (s *Simplex[T]) perturb() {
	shift := massShift(s.rows)
	for i := range s.Supply {
		s.Supply[i] = s.Supply[i]<<shift + 1
	}
	for j := range s.Demand {
		s.Demand[j] <<= shift
	}
	s.Demand[s.cols-1] += int64(s.rows)
}

// A Flow is the mass that a plan moves from a row to a column.
type Flow struct {
	Row, Col int
	Mass     int64
}

// Flows yields the cells of the optimal basis. Some may carry no mass.
func (s *Simplex[T]) Flows() iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		shift := massShift(s.rows)
		for e, cell := range s.basis {
			// Rounding takes the perturbation off again.
			if !yield(Flow{int(cell.row), int(cell.col), (s.flow[e] + 1<<(shift-1)) >> shift}) {
				return
			}
		}
	}
}

// Cost returns the optimal cost. It is summed exactly, so it does not depend on
// which optimal plan was found.
func (s *Simplex[T]) Cost() float64 {
	var high, low uint64
	for flow := range s.Flows() {
		h, l := bits.Mul64(uint64(flow.Mass), uint64(*s.Cell(flow.Row, flow.Col)))
		low, l = bits.Add64(low, l, 0)
		high += h + l
	}
	return float64(high)*0x1p64 + float64(low)
}

// RowPotential returns u[row] of optimal duals with u[row] + v[col] <= cost.
func (s *Simplex[T]) RowPotential(row int) T { return -s.potential[s.cols+row] }

// ColPotential returns v[col] of the same duals.
func (s *Simplex[T]) ColPotential(col int) T { return s.potential[col] }

// resize returns a slice of n elements with unspecified contents, reusing s if it can.
func resize[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }
