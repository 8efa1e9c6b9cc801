package wwls

import (
	"context"
	"slices"

	"graphmover/gocore/ot"
)

// A realSolver finds distances in floating point: smoothed ones, and those whose
// ground costs overflow 64 bits.
type realSolver struct {
	solve       ot.Solver
	costs, a, b []float64
	counts      []count // One point of the cloud in focus, by slot.
}

// A costWriter writes, step apart, the costs from a point of the cloud in focus to every point of the other.
type costWriter func(point int, costs []float64, step int)

func (s *realSolver) distance(ctx context.Context, o *overlap, other *Cloud, write costWriter) (float64, error) {
	n, m := o.cloud.len(), other.len()
	s.a, s.b, s.costs = o.x.fractions(s.a[:0], o.cloud), o.y.fractions(s.b[:0], other), slices.Grow(s.costs[:0], n*m)[:n*m]
	problem, pointStep, step := ot.Problem{Rows: n, Cols: m, A: s.a, B: s.b, Cost: s.costs}, m, 1
	if o.cloud.compare(*other) > 0 { // Rounding must not depend on which cloud came first.
		problem, pointStep, step = ot.Problem{Rows: m, Cols: n, A: s.b, B: s.a, Cost: s.costs}, 1, n
	}
	for point := range n {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		write(point, s.costs[point*pointStep:], step)
	}
	return s.solve(ctx, problem)
}

// hugeCosts computes each cost exactly, so that nothing cancels, and only then rounds it.
func (s *realSolver) hugeCosts(o *overlap, other *Cloud) costWriter {
	s.counts = slices.Grow(s.counts[:0], len(o.shared)+1)[:len(o.shared)+1]
	return func(point int, costs []float64, step int) {
		clear(s.counts)
		var size count
		for _, term := range o.x.terms(o.x.Points[o.cloud.Start+point]) {
			size, s.counts[o.slotOf(term)] = size.plus(countOf(term)), countOf(term)
		}
		s.counts[0] = count{}
		for j, q := range o.y.Points[other.Start:other.End] {
			cost := size
			for _, term := range o.y.terms(q) {
				shared := countOf(term).min(s.counts[o.slot[term.Index]])
				cost = cost.plus(countOf(term)).minus(shared).minus(shared)
			}
			costs[j*step] = cost.float()
		}
	}
}

// fractions appends the share of a cloud's mass that each point has.
func (e *Embedding) fractions(shares []float64, cloud *Cloud) []float64 {
	for _, weight := range e.Weights[cloud.Start:cloud.End] {
		shares = append(shares, float64(weight)/float64(cloud.Mass))
	}
	return shares
}
