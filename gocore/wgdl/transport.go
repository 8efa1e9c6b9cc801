package wgdl

import (
	"context"
	"slices"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/nn"
	"graphmover/gocore/ot"
)

// A group is as many clouds as a bundle has keys, with their points one after another.
// It makes one task of the backward pass.
type group[T nn.Real] struct {
	first       int   // Its first cloud.
	starts      []int // By cloud, and one more: its first row.
	weights     []T   // By row.
	firstBundle int

	queries nn.Matrix[T] // (q, 1, |q|²); see anchors.
	live    []int32      // The columns of (q, 1) that are not all zero. ReLU leaves about half.
	// By bundle from firstBundle on: the squared distances, and then the derivatives of the transport costs.
	// Without training they all share their memory.
	blocks []nn.Matrix[T]
}

// transport returns the cost from each cloud to each key. With upper, cloud k is
// key k, and only the costs on and above the diagonal are sure to be computed.
func (d *dictionary[T]) transport(p *nn.Pass[T], points nn.Matrix[T], clouds []nn.Cloud[T], upper bool) (nn.Matrix[T], nn.Backward[T]) {
	groups, out := d.makeGroups(p, points, clouds, upper), p.Zeros(len(clouds), len(d.keys))
	p.Each(len(clouds), func(ctx context.Context, c int) error {
		return d.solve(ctx, &groups[c/vec.Quarter[T]()], c%vec.Quarter[T](), out.Row(c), p.Training)
	})

	return out, func(dOut nn.Matrix[T]) nn.Matrix[T] {
		dQueries, dCols := make([]nn.Matrix[T], len(groups)), make([]nn.Matrix[T], len(groups))
		factors := p.Matrix(len(groups), d.anchors.span)
		for k, g := range groups {
			dQueries[k], dCols[k] = p.Matrix(g.queries.Rows, d.dimensions), p.Matrix(len(g.live), len(g.blocks)*d.anchors.span)
		}
		p.Each(len(groups), func(_ context.Context, k int) error {
			d.differentiate(&groups[k], dOut, factors.Row(k), dQueries[k], dCols[k])
			return nil
		})

		dPoints := p.Zeros(points.Rows, points.Cols)
		for k, g := range groups {
			for i, col := range g.live {
				p.Mix(d.anchors.dCols.Row(int(col))[g.firstBundle*d.anchors.span:], dCols[k].Row(i), 1, 1)
			}
			for c, start := range g.starts[:len(g.starts)-1] {
				for i, point := range clouds[g.first+c].Points {
					p.Mix(dPoints.Row(int(point.Row)), dQueries[k].Row(start+i), 1, 1)
				}
			}
		}
		return dPoints
	}
}

func (d *dictionary[T]) makeGroups(p *nn.Pass[T], points nn.Matrix[T], clouds []nn.Cloud[T], upper bool) (groups []group[T]) {
	for members := range slices.Chunk(clouds, vec.Quarter[T]()) {
		g := group[T]{first: len(groups) * vec.Quarter[T](), starts: []int{0}}
		for c, cloud := range members { // A graph with no nodes is one point, the origin.
			g.starts = append(g.starts, g.starts[c]+max(len(cloud.Points), 1))
		}
		if upper {
			g.firstBundle = len(groups)
		}
		rows := g.starts[len(members)]
		g.weights, g.queries = p.Matrix(1, rows).Data, p.Zeros(rows, d.dimensions+2)
		g.blocks = slices.Repeat([]nn.Matrix[T]{p.Matrix(rows, d.anchors.span)}, d.anchors.bundles-g.firstBundle)
		for k := 1; p.Training && k < len(g.blocks); k++ {
			g.blocks[k] = p.Matrix(rows, d.anchors.span)
		}
		for c, cloud := range members {
			g.weights[g.starts[c]], g.queries.Row(g.starts[c])[d.dimensions] = 1, 1
			for i, term := range cloud.Points {
				point, query := points.Row(int(term.Row)), g.queries.Row(g.starts[c]+i)
				copy(query, point)
				query[d.dimensions], query[d.dimensions+1] = 1, p.Dot(point, point)
				g.weights[g.starts[c]+i] = term.Weight / T(cloud.Nodes)
			}
		}
		g.live = d.tiles.NonZeroColumns(make([]int32, d.dimensions+1), g.queries.Block(0, rows, 0, d.dimensions+1))
		groups = append(groups, g)
	}
	return groups
}

// solve finds the costs from cloud c of a group to the keys, a bundle at a time.
// At usual sizes a bundle's kernel stays in the first-level cache throughout.
func (d *dictionary[T]) solve(ctx context.Context, g *group[T], c int, out []T, training bool) error {
	s := d.solvers.Get().(*ot.Sinkhorn[T])
	defer d.solvers.Put(s)
	a, lanes, top, bottom := &d.anchors, vec.Quarter[T](), g.starts[c], g.starts[c+1]
	s.Reset(bottom-top, vec.Vectors[T](a.span), false)
	for k := range s.A {
		s.A[k] = g.weights[top+k/lanes]
	}
	copy(s.U, s.A) // The paper starts from 1 for each node.
	copy(s.B, a.weights)

	picks := make([]int32, g.queries.Cols)
	for k, block := range g.blocks {
		costs, bundle := block.Band(top, bottom), g.firstBundle+k
		d.tiles.SparseProduct(costs, g.queries.Band(top, bottom), a.cols.Block(0, a.cols.Rows, bundle*a.span, (bundle+1)*a.span), false, picks)
		if err := s.Run(ctx, costs.Data, T(d.Lambda), d.Iterations, training); err != nil {
			return err
		}
		copy(out[bundle*lanes:], s.Costs())
		if training {
			s.Gradient()
		}
	}
	return nil
}

// differentiate writes the loss's gradients for a group's points and for the live rows of the anchors' cols.
func (d *dictionary[T]) differentiate(g *group[T], dOut nn.Matrix[T], factors []T, dQueries, dCols nn.Matrix[T]) {
	a, lanes := &d.anchors, vec.Quarter[T]()
	dNorms, liveQueries := make([]T, g.queries.Rows), vec.Dense(g.queries.Rows, len(g.live), make([]T, g.queries.Rows*len(g.live)))
	for i := range g.queries.Rows {
		from, to := g.queries.Row(i), liveQueries.Row(i)
		for k, col := range g.live {
			to[k] = from[col]
		}
	}
	for k, derivatives := range g.blocks {
		bundle := g.firstBundle + k
		for c := range len(g.starts) - 1 {
			clear(factors[:lanes])
			copy(factors[:lanes], dOut.Row(g.first + c)[bundle*lanes:])
			for filled := lanes; filled < len(factors); filled *= 2 {
				copy(factors[filled:], factors[:filled])
			}
			for i := g.starts[c]; i < g.starts[c+1]; i++ {
				row := derivatives.Row(i)
				dNorms[i] += d.flat.Dot(row, factors)
				d.flat.Multiply(row, row, factors, 1)
			}
		}
		d.tiles.Product(dQueries, derivatives, a.rows.Block(bundle*a.span, (bundle+1)*a.span, 0, d.dimensions), false, k > 0)
		d.tiles.Product(dCols.Block(0, dCols.Rows, k*a.span, (k+1)*a.span), liveQueries, derivatives, true, false)
	}
	for i, dNorm := range dNorms {
		d.flat.Mix(dQueries.Row(i), g.queries.Row(i), 1, 2*dNorm)
	}
}
