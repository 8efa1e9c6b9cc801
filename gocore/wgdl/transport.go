package wgdl

import (
	"cmp"
	"context"
	"slices"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/nn"
	"graphmover/gocore/ot"
)

// A group is the clouds that share tiles, with their points one after another.
type group[T nn.Real] struct {
	clouds    []int
	starts    []int // By cloud, and one more: its first row.
	weights   []T   // By row.
	firstTile int

	queries nn.Matrix[T] // (q, |q|², 1); see anchors.
	costs   nn.Matrix[T] // To the anchors from firstTile on. In training it ends up as the derivative of their transport costs.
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
				p.Mix(d.anchors.dCols.Row(i)[g.firstTile*d.anchors.span():], dCols[k].Row(i), 1, 1)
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

	for members := range slices.Chunk(order, vec.Width[T]()/keysPerTile) {
		g := group[T]{clouds: members, starts: []int{0}}
		for c, cloud := range members { // A graph with no nodes is one point, the origin.
			g.starts = append(g.starts, g.starts[c]+max(len(clouds[cloud].Points), 1))
		}
		if upper {
			g.firstTile = members[0] / keysPerTile
		}
		rows := g.starts[len(members)]
		g.weights, g.queries = p.Matrix(1, rows).Data, p.Zeros(rows, d.dimensions+2)
		g.costs = p.Matrix(rows, d.anchors.rows.Rows-g.firstTile*d.anchors.span())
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

func (d *dictionary[T]) solveGroup(ctx context.Context, g *group[T], out nn.Matrix[T], training bool) error {
	s := d.solvers.Get().(*ot.Sinkhorn[T])
	defer d.solvers.Put(s)
	width, height, span, cols := vec.Width[T](), g.starts[1], d.anchors.span(), d.anchors.cols
	d.tiles.Product(g.costs, g.queries, cols.Block(0, cols.Rows, g.firstTile*span, cols.Cols), false, false)

	// Slots without a cloud repeat the last, and rows without a point repeat the last with no weight.
	rowOf := func(slot, i int) (row int, real bool) {
		c := min(slot, len(g.clouds)-1)
		return min(g.starts[c]+i, g.starts[c+1]-1), g.starts[c]+i < g.starts[c+1]
	}
	s.Reset(height, d.KeyNodes, false)
	for k := range s.B {
		s.B[k] = 1 / T(d.KeyNodes)
	}
	for k := range s.A {
		row, real := rowOf(k%width/keysPerTile, k/width)
		if s.A[k] = 0; real {
			s.A[k] = g.weights[row]
		}
	}
	copy(s.U, s.A) // The paper starts from 1 for each node.

	for tile := 0; tile*span < g.costs.Cols; tile++ {
		for k := range height * width / keysPerTile {
			i, slot := k/(width/keysPerTile), k%(width/keysPerTile)
			row, _ := rowOf(slot, i)
			copyQuads(s.Cost[i*len(s.B)+slot*keysPerTile:], width, g.costs.Row(row)[tile*span:], keysPerTile, d.KeyNodes)
		}
		if err := s.Run(ctx, T(d.Lambda), d.Iterations, training); err != nil {
			return err
		}
		costs := s.Costs()
		for slot, cloud := range g.clouds {
			copy(out.Row(cloud)[(g.firstTile+tile)*keysPerTile:], costs[slot*keysPerTile:][:keysPerTile])
		}
		if !training {
			continue
		}
		s.Gradient()
		for slot := range g.clouds {
			for row := g.starts[slot]; row < g.starts[slot+1]; row++ {
				from := (row-g.starts[slot])*len(s.B) + slot*keysPerTile
				copyQuads(g.costs.Row(row)[tile*span:], keysPerTile, s.Cost[from:], width, d.KeyNodes)
			}
		}
	}
	return nil
}

// copyQuads copies n runs of keysPerTile values, which lie a step apart.
func copyQuads[T nn.Real](dst []T, dstStep int, src []T, srcStep, n int) {
	for k := range n {
		*(*[keysPerTile]T)(dst[k*dstStep:]) = [keysPerTile]T(src[k*srcStep:])
	}
}

// scaleDerivatives turns the derivatives of the transport costs into those of the loss.
func (d *dictionary[T]) scaleDerivatives(g *group[T], dOut nn.Matrix[T], factors []T) {
	clear(factors)
	for slot, cloud := range g.clouds {
		for key, gradient := range dOut.Row(cloud) {
			for node, place := 0, d.anchors.place(key, 0); node < d.KeyNodes; node, place = node+1, place+keysPerTile {
				factors[place] = gradient
			}
		}
		for row := g.starts[slot]; row < g.starts[slot+1]; row++ {
			d.flat.Multiply(g.costs.Row(row), g.costs.Row(row), factors[g.firstTile*d.anchors.span():], 1)
		}
	}
}
