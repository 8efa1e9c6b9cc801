package ot

import (
	"context"
	"math"
	"math/bits"

	"graphmover/gocore/internal/vec"
)

// improve prices the strips in turn, and pivots until none has a negative reduced cost.
func (s *Simplex[T]) improve(ctx context.Context) error {
	strips, rowPotential := s.strips(), s.potential[s.cols:]
	tall := s.rows > 4*vec.Width[T]() // Pricing then costs enough to be worth sharing among pivots.
	for k, clean, rounds := 0, 0, 1; clean < strips; rounds++ {
		if (tall || rounds%64 == 0) && ctx.Err() != nil {
			return ctx.Err()
		}
		reduced, lane := s.kernels.Price(s.Strip(k), rowPotential, s.lanesOf(s.potential, k), &s.bestRow[0], tall)
		if clean++; reduced < 0 {
			clean = 0
			s.pivot(int(s.bestRow[lane]), k*vec.Width[T]()+lane, reduced)
			if tall {
				s.pivotOnRunnersUp(k, reduced/4)
			}
		}
		if k++; k == strips {
			k = 0
		}
	}
	return nil
}

// pivotOnRunnersUp keeps using the best cell of each lane of strip k, for as
// long as one of them has a reduced cost below the threshold.
func (s *Simplex[T]) pivotOnRunnersUp(k int, threshold T) {
	strip := s.Strip(k)
	for {
		least, best := threshold, -1
		for lane, potential := range s.lanesOf(s.potential, k) {
			row := int(s.bestRow[lane])
			if reduced := strip[row*vec.Width[T]()+lane] + s.potential[s.cols+row] - potential; reduced < least {
				least, best = reduced, lane
			}
		}
		if best < 0 {
			return
		}
		s.pivot(int(s.bestRow[best]), k*vec.Width[T]()+best, least)
	}
}

// pivot brings a cell into the basis: it pushes flow round the cycle that the
// cell closes until an edge runs dry, and the cell takes that edge's place.
func (s *Simplex[T]) pivot(row, col int, reduced T) {
	falling, rising := s.tree.path(s.cols+row, col)
	leaving, amount := bottleneck(s.flow, falling)
	s.tree.exchange(leaving, s.cols+row, col, s.potential, reduced)
	addFlow(s.flow, falling, -amount)
	addFlow(s.flow, rising, amount)
	s.basis[leaving], s.flow[leaving] = cell{int32(row), int32(col)}, amount
}

// bottleneck returns the edge of a bit set that has the least flow.
func bottleneck(flow []int64, set []uint64) (edge int, least int64) {
	least = math.MaxInt64
	for word, edges := range set {
		for ; edges != 0; edges &= edges - 1 {
			e := word*64 + bits.TrailingZeros64(edges)
			edge ^= (e ^ edge) & int((flow[e]-least)>>63) // Go would branch here, and guess wrong.
			least = min(least, flow[e])
		}
	}
	return edge, least
}

func addFlow(flow []int64, set []uint64, amount int64) {
	for word, edges := range set {
		for ; edges != 0; edges &= edges - 1 {
			flow[word*64+bits.TrailingZeros64(edges)] += amount
		}
	}
}
