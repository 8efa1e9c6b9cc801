package wwls

import (
	"context"
	"slices"

	"graphmover/gocore/ot"
)

// A hugeSolver finds distances whose ground costs overflow 64 bits. Each cost is
// computed exactly, so nothing cancels, and only then rounded to a float64.
type hugeSolver struct {
	emd    *ot.EMD
	counts []count // One point of the cloud in focus, by slot.
	costs  []float64
}

func (s *hugeSolver) distance(ctx context.Context, o *overlap, other *Cloud) (float64, error) {
	a, b := o.cloud, other
	problem := ot.Problem{Rows: a.len(), Cols: b.len(), A: o.x.fractions(a), B: o.y.fractions(b)}
	stepA, stepB := b.len(), 1
	if a.compare(*b) > 0 { // Rounding must not depend on which cloud came first.
		problem = ot.Problem{Rows: b.len(), Cols: a.len(), A: problem.B, B: problem.A}
		stepA, stepB = 1, a.len()
	}
	s.costs = slices.Grow(s.costs[:0], a.len()*b.len())[:a.len()*b.len()]
	s.counts = slices.Grow(s.counts[:0], len(o.shared)+1)[:len(o.shared)+1]

	for i, p := range o.x.Points[a.Start:a.End] {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		clear(s.counts)
		var size count
		for _, term := range o.x.terms(p) {
			size, s.counts[o.slotOf(term)] = size.plus(countOf(term)), countOf(term)
		}
		s.counts[0] = count{}
		for j, q := range o.y.Points[b.Start:b.End] {
			cost := size
			for _, term := range o.y.terms(q) {
				shared := countOf(term).min(s.counts[o.slot[term.Index]])
				cost = cost.plus(countOf(term)).minus(shared).minus(shared)
			}
			s.costs[i*stepA+j*stepB] = cost.float()
		}
	}
	problem.Cost = s.costs
	return s.emd.Solve(ctx, problem)
}

func (e *Embedding) fractions(cloud *Cloud) []float64 {
	fractions := make([]float64, cloud.len())
	for p := range fractions {
		fractions[p] = float64(e.Weights[cloud.Start+p]) / float64(cloud.Mass)
	}
	return fractions
}
