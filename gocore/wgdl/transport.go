package wgdl

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/nn"
	"graphmover/gocore/ot"
)

// A group is a few clouds, largest first, that make one task, with their points one after another.
type group[T nn.Real] struct {
	clouds    []int
	starts    []int // By cloud, and one more: its first row.
	weights   []T   // By row.
	firstQuad int

	queries nn.Matrix[T] // (q, |q|², 1); see anchors.
	costs   nn.Matrix[T] // To the anchors from firstQuad on. In training it ends up as the derivative of their transport costs.
}

// transport returns the cost from each cloud to each key. With upper, cloud k is
// key k, and only the costs on and above the diagonal are sure to be computed.
func (d *dictionary[T]) transport(p *nn.Pass[T], points nn.Matrix[T], clouds []nn.Cloud[T], upper bool) (nn.Matrix[T], nn.Backward[T]) {
	groups, out := d.makeGroups(p, points, clouds, upper), p.Zeros(len(clouds), len(d.keys))
	p.Each(len(groups), func(ctx context.Context, k int) error { return d.solveGroup(ctx, &groups[k], out, p.Training) })

	return out, func(dOut nn.Matrix[T]) nn.Matrix[T] {
		dQueries, dCols, factors := make([]nn.Matrix[T], len(groups)), make([]nn.Matrix[T], len(groups)), p.Matrix(len(groups), d.anchors.rows.Rows)
		for k, g := range groups {
			dQueries[k], dCols[k] = p.Matrix(g.queries.Rows, d.dimensions+1), p.Matrix(g.queries.Cols, g.costs.Cols)
		}
		p.Each(len(groups), func(_ context.Context, k int) error {
			g := &groups[k]
			d.scaleDerivatives(g, dOut, factors.Row(k))
			rows := d.anchors.rows
			d.tiles.Product(dQueries[k], g.costs, rows.Block(rows.Rows-g.costs.Cols, rows.Rows, 0, d.dimensions+1), false, false)
			d.tiles.Product(dCols[k], g.queries, g.costs, true, false)
			return nil
		})

		dPoints := p.Zeros(points.Rows, points.Cols)
		for k, g := range groups {
			for i := range dCols[k].Rows {
				p.Mix(d.anchors.dCols.Row(i)[g.firstQuad*d.anchors.span():], dCols[k].Row(i), 1, 1)
			}
			for c, cloud := range g.clouds {
				for i, point := range clouds[cloud].Points {
					dPoint, dQuery := dPoints.Row(int(point.Row)), dQueries[k].Row(g.starts[c]+i)
					p.Mix(dPoint, dQuery, 1, 1)
					p.Mix(dPoint, points.Row(int(point.Row)), 1, 2*dQuery[d.dimensions])
				}
			}
		}
		return dPoints
	}
}

// makeGroups puts clouds of like size together, since a tile is as tall as its largest.
func (d *dictionary[T]) makeGroups(p *nn.Pass[T], points nn.Matrix[T], clouds []nn.Cloud[T], upper bool) (groups []group[T]) {
	order := make([]int, len(clouds))
	for c := range order {
		order[c] = c
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(clouds[b].Points), len(clouds[a].Points)) })

	for members := range slices.Chunk(order, vec.Width[T]()/quadKeys) {
		g := group[T]{clouds: members, starts: []int{0}}
		for c, cloud := range members { // A graph with no nodes is one point, the origin.
			g.starts = append(g.starts, g.starts[c]+max(len(clouds[cloud].Points), 1))
		}
		if upper {
			g.firstQuad = members[0] / quadKeys
		}
		rows := g.starts[len(members)]
		g.weights, g.queries = p.Matrix(1, rows).Data, p.Zeros(rows, d.dimensions+2)
		g.costs = p.Matrix(rows, d.anchors.rows.Rows-g.firstQuad*d.anchors.span())
		for c, cloud := range members {
			g.weights[g.starts[c]], g.queries.Row(g.starts[c])[d.dimensions+1] = 1, 1
			for i, term := range clouds[cloud].Points {
				point, query := points.Row(int(term.Row)), g.queries.Row(g.starts[c]+i)
				copy(query, point)
				query[d.dimensions], query[d.dimensions+1] = p.Dot(point, point), 1
				g.weights[g.starts[c]+i] = term.Weight / T(clouds[cloud].Nodes)
			}
		}
		groups = append(groups, g)
	}
	return groups
}

// A slot is the lanes of a tile that compare one cloud of a group with one quad of keys.
type slot struct{ cloud, quad int }

func (d *dictionary[T]) solveGroup(ctx context.Context, g *group[T], out nn.Matrix[T], training bool) error {
	s := d.solvers.Get().(*ot.Sinkhorn[T])
	defer d.solvers.Put(s)
	width, span, cols := vec.Width[T](), d.anchors.span(), d.anchors.cols
	d.tiles.Product(g.costs, g.queries, cols.Block(0, cols.Rows, g.firstQuad*span, cols.Cols), false, false)

	// Cloud by cloud, so that most tiles need no padding.
	var slots []slot
	for cloud := range g.clouds {
		for quad := range g.costs.Cols / span {
			slots = append(slots, slot{cloud, quad})
		}
	}
	for tile := range slices.Chunk(slots, width/quadKeys) {
		d.fillTile(s, g, tile)
		if err := s.Run(ctx, T(d.Lambda), d.Iterations, training); err != nil {
			return err
		}
		costs := s.Costs()
		for k, slot := range tile {
			copy(out.Row(g.clouds[slot.cloud])[(g.firstQuad+slot.quad)*quadKeys:], costs[k*quadKeys:][:quadKeys])
		}
		if !training {
			continue
		}
		s.Gradient()
		for k, slot := range tile {
			for i := range g.size(slot.cloud) {
				derivatives := g.costs.Row(g.starts[slot.cloud] + i)[slot.quad*span:]
				copyQuads(derivatives, quadKeys, s.Cost[i*len(s.B)+k*quadKeys:], width, d.KeyNodes)
			}
		}
	}
	return nil
}

func (g *group[T]) size(cloud int) int { return g.starts[cloud+1] - g.starts[cloud] }

// fillTile pads by repeating the last slot, and the last point of a cloud with no weight.
func (d *dictionary[T]) fillTile(s *ot.Sinkhorn[T], g *group[T], tile []slot) {
	width, height := vec.Width[T](), g.size(tile[0].cloud)
	s.Reset(height, d.KeyNodes, false)
	for i := range height {
		for k := range width / quadKeys {
			slot, weight := tile[min(k, len(tile)-1)], T(0)
			row := g.starts[slot.cloud] + min(i, g.size(slot.cloud)-1)
			if i < g.size(slot.cloud) {
				weight = g.weights[row]
			}
			*(*[quadKeys]T)(s.A[i*width+k*quadKeys:]) = [quadKeys]T{weight, weight, weight, weight}
			copyQuads(s.Cost[i*len(s.B)+k*quadKeys:], width, g.costs.Row(row)[slot.quad*d.anchors.span():], quadKeys, d.KeyNodes)
		}
	}
	copy(s.U, s.A) // The paper starts from 1 for each node.
	copy(s.B, d.uniform)
}

// copyQuads copies n runs of quadKeys values, which lie a step apart.
//
//go:noinline
func copyQuads[T nn.Real](dst []T, dstStep int, src []T, srcStep, n int) {
	_, _ = dst[(n-1)*dstStep+quadKeys-1], src[(n-1)*srcStep+quadKeys-1] // One bounds check for all.
	to, from, size := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), int(unsafe.Sizeof(dst[0]))
	for k := range n {
		*(*[quadKeys]T)(unsafe.Add(to, k*dstStep*size)) = *(*[quadKeys]T)(unsafe.Add(from, k*srcStep*size))
	}
}

// scaleDerivatives turns the derivatives of the transport costs into those of the loss.
func (d *dictionary[T]) scaleDerivatives(g *group[T], dOut nn.Matrix[T], factors []T) {
	clear(factors)
	for slot, cloud := range g.clouds {
		for key, gradient := range dOut.Row(cloud) {
			for node, place := 0, d.anchors.place(key, 0); node < d.KeyNodes; node, place = node+1, place+quadKeys {
				factors[place] = gradient
			}
		}
		for row := g.starts[slot]; row < g.starts[slot+1]; row++ {
			d.flat.Multiply(g.costs.Row(row), g.costs.Row(row), factors[g.firstQuad*d.anchors.span():], 1)
		}
	}
}
