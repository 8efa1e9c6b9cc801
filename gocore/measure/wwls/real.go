package wwls

import (
	"context"

	"graphmover/gocore/measure"
	"graphmover/gocore/ot"
)

// Ground returns the ground cost within an embedding, for [measure.Match].
func Ground(e *Embedding, options Options) measure.Ground {
	return newComparer(e, e, e.Palette.Translate(&e.Palette), options)
}

// Order implements [measure.Ground].
func (c *comparer) Order(row, col int) int {
	return c.overlap.x.Clouds[row].Key.Compare(c.overlap.y.Clouds[col].Key)
}

// Pose implements [measure.Ground].
func (c *comparer) Pose(ctx context.Context, row, col int) (problem ot.Problem, err error) {
	solver, other := c.focus(row, col)
	o := &c.overlap
	c.a, c.b = o.y.fractions(c.a[:0], other), o.x.fractions(c.b[:0], o.cloud)
	c.costs = measure.Zeros(c.costs, len(c.a), len(c.b))
	if solver == nil {
		err = o.hugeCosts(ctx, c.costs, other)
	} else if err = solver.fillCosts(ctx, o, other); err == nil {
		solver.copyCosts(c.costs, len(c.b))
	}
	if err == nil && c.options.FeatureScale != 0 {
		err = c.features.AddTo(ctx, c.costs, row, col, c.options.FeatureScale)
	}
	return ot.Problem{Rows: len(c.a), Cols: len(c.b), A: c.a, B: c.b, Cost: c.costs}, err
}

// hugeCosts computes each cost exactly, so that nothing cancels, and only then rounds it.
func (o *overlap) hugeCosts(ctx context.Context, costs []float64, other *Cloud) error {
	counts := make([]count, len(o.shared)+1) // One point of the cloud in focus, by slot.
	for j := 0; j < o.cloud.len() && ctx.Err() == nil; j++ {
		clear(counts)
		var size count
		for _, term := range o.x.terms(o.x.Points[o.cloud.Start+j]) {
			size, counts[o.slotOf(term)] = size.plus(countOf(term)), countOf(term)
		}
		counts[0] = count{}
		for i, point := range o.y.Points[other.Start:other.End] {
			cost := size
			for _, term := range o.y.terms(point) {
				shared := countOf(term).min(counts[o.slot[term.Index]])
				cost = cost.plus(countOf(term)).minus(shared).minus(shared)
			}
			costs[i*o.cloud.len()+j] = cost.float()
		}
	}
	return ctx.Err()
}

// fractions appends the share of a cloud's mass that each point has.
func (e *Embedding) fractions(shares []float64, cloud *Cloud) []float64 {
	for _, weight := range e.Weights[cloud.Start:cloud.End] {
		shares = append(shares, float64(weight)/float64(cloud.Mass))
	}
	return shares
}
