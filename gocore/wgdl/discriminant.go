package wgdl

import (
	"context"
	"slices"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/nn"
	"graphmover/gocore/ot"
	"graphmover/gocore/work"
)

// betweenKeys returns the costs from key to key, of which only the upper triangle is sure to be computed.
func (d *dictionary[T]) betweenKeys(p *nn.Pass[T]) (nn.Matrix[T], nn.Backward[T]) {
	clouds := make([]nn.Cloud[T], len(d.keys))
	for k := range clouds {
		clouds[k] = nn.Cloud[T]{Points: make([]nn.Term[T], d.KeyNodes), Nodes: d.KeyNodes}
		for node := range d.KeyNodes {
			clouds[k].Points[node] = nn.Term[T]{Row: int32(k*d.KeyNodes + node), Weight: 1}
		}
	}
	return d.transport(p, d.anchors.points, clouds, true)
}

// KeyDistances fills a square matrix with the costs between the keys of a model that has this readout.
func KeyDistances[T nn.Real](ctx context.Context, pool work.Pool, m *nn.Model[T], out []T) error {
	d, p := prepared(ctx, pool, m)
	d.keyDistances(p, out)
	return p.Err()
}

func (d *dictionary[T]) keyDistances(p *nn.Pass[T], out []T) {
	upper, _ := d.betweenKeys(p)
	for k := range out {
		i, j := k/len(d.keys), k%len(d.keys)
		out[k] = upper.Row(min(i, j))[max(i, j)]
	}
}

// discriminant returns minus Beta times the paper's Eq. 11, the ratio in it, and
// the loss's gradient for the keys' points as queries. It adds the rest to the anchors'.
func (d *dictionary[T]) discriminant(p *nn.Pass[T]) (loss, ratio float64, dPoints nn.Matrix[T]) {
	distances, back := d.betweenKeys(p)

	var between, within float64
	derivatives := p.Zeros(len(d.keys), len(d.keys))
	p.Each(1, func(ctx context.Context, _ int) (err error) {
		between, within, err = d.transportClasses(ctx, distances, derivatives)
		return err
	})
	const guard = 1e-8
	within = max(within, 0) + guard
	ratio = between / within
	reward, dBetween, dWithin := ratio, 1/within, -ratio/within
	if d.Bounded {
		slope := 1 / ((1 + ratio) * (1 + ratio))
		reward, dBetween, dWithin = ratio/(1+ratio), slope*dBetween, slope*dWithin
	}
	for k := range derivatives.Data {
		slope := dBetween
		if k/len(d.keys)/d.KeysPerClass == k%len(d.keys)/d.KeysPerClass {
			slope = dWithin
		}
		derivatives.Data[k] *= T(-d.Beta * slope)
	}
	return -d.Beta * reward, ratio, back(derivatives)
}

// transportClasses is the second level of transport, in which a class is a cloud
// of keys. It sums the costs between classes and those within, and adds their
// derivatives to the upper triangle of a matrix.
func (d *dictionary[T]) transportClasses(ctx context.Context, distances, derivatives nn.Matrix[T]) (between, within float64, err error) {
	// This lambda times this cost empties a cell of the plan even where Lambda is 0.
	const leastLambda, forbidden = 1e-20, 1e25
	var pairs [][2]int
	for a := range d.classes {
		for b := a; b < d.classes; b++ {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	s := d.solvers.Get().(*ot.Sinkhorn[T])
	defer d.solvers.Put(s)
	n, width := d.KeysPerClass, vec.Quarter[T]()
	s.Reset(n, vec.Vectors[T](n*width), false)
	costs := vec.Grow[T](nil, n*len(s.B))
	clear(s.B)
	for k := range s.A {
		s.A[k], s.B[k], s.U[k] = 1/T(n), 1/T(n), 1
	}

	for lanes := range slices.Chunk(pairs, width) {
		eachCell := func(visit func(cost *T, i, j int)) {
			cols := len(s.B) / width // With the padding, which repeats the last.
			for cell := range n * cols {
				for lane, pair := range lanes {
					i, j := pair[0]*n+cell/cols, pair[1]*n+min(cell%cols, n-1)
					visit(&costs[cell*width+lane], min(i, j), max(i, j))
				}
			}
		}
		clear(costs)
		eachCell(func(cost *T, i, j int) {
			if *cost = distances.Row(i)[j]; i == j && !d.SelfPairs && n > 1 {
				*cost = forbidden
			}
		})
		if err := s.Run(ctx, costs, T(max(d.Lambda, leastLambda)), d.Iterations, true); err != nil {
			return 0, 0, err
		}
		for lane, cost := range s.Costs()[:len(lanes)] {
			if lanes[lane][0] == lanes[lane][1] {
				within += float64(cost)
			} else {
				between += float64(cost)
			}
		}
		s.Gradient()
		eachCell(func(derivative *T, i, j int) { derivatives.Row(i)[j] += *derivative })
	}
	return between, within, nil
}
