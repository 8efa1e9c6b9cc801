// Package fgw is the fused Gromov-Wasserstein distance: the least, over plans T, of
//
//	(1-alpha) sum M[i][j] T[i][j] + alpha sum (C[i][k] - D[j][l])² T[i][j] T[k][l]
//
// where C and D hold the two graphs' shortest paths, and M compares their nodes.
// The problem is not convex. The value is the local minimum that conditional
// gradients reach from the uniform plan, with the nodes in canonical order. With
// labels it is the best of three descents, which break ties differently.
package fgw

import (
	"context"
	"slices"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/ot"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// Paths holds the matrix of shortest paths of each class of some Graphs, one after another.
type Paths struct {
	Lengths []float64
	Starts  []int
}

// ShortestPaths counts hops. A node that cannot be reached is one hop farther than any that can.
func ShortestPaths(ctx context.Context, graphs *measure.Graphs) (*Paths, error) {
	p := &Paths{Starts: []int{0}}
	for class := range graphs.Members {
		p.Starts = append(p.Starts, p.Starts[class]+graphs.Points(class)*graphs.Points(class))
	}
	size := p.Starts[len(graphs.Members)] + 4*vec.Width[float64]() // Products read a little past the end.
	if err := work.CheckMemory(8*float64(size), "the shortest paths"); err != nil {
		return nil, err
	}
	p.Lengths = make([]float64, size)
	for class := range graphs.Members {
		first, end := graphs.Class(class)
		matrix, hops, queue := p.of(graphs, class), make([]int32, end-first), make([]int32, end-first)
		for v := range hops {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			graphs.Hops(hops, queue, first, first+v)
			for u, length := range hops {
				matrix.Row(v)[u] = float64(length)
			}
		}
		beyond := slices.Max(matrix.Data) + 1
		for k, length := range matrix.Data {
			if length < 0 {
				matrix.Data[k] = beyond
			}
		}
	}
	return p, nil
}

func (p *Paths) of(graphs *measure.Graphs, class int) vec.Matrix[float64] {
	return vec.Dense(graphs.Points(class), graphs.Points(class), p.Lengths[p.Starts[class]:])
}

// An Embedding is graphs with their shortest paths. M is the squared Euclidean
// distance between nodes if they have features, and otherwise 1 where labels differ.
type Embedding struct {
	*measure.Graphs
	*Paths
}

// Distances returns the source of distances from the graphs of x to those of y.
func Distances(x, y Embedding, alpha float64) pairwise.Source {
	return pairwise.Source{
		Rows: x.ClassOf, Cols: y.ClassOf, Symmetric: x.Graphs == y.Graphs,
		ComparerBytes: comparerBytes(x.Largest(), y.Largest()),
		NewComparer:   func() pairwise.Comparer { return newComparer(x, y, alpha) },
	}
}

func comparerBytes(n, m int) float64 {
	return ot.EMDBytes(n, m) + 8*(12*float64(n+1)*float64(m+1)+float64(n*n+m*m))
}

// Costs of 0 and 1 make many steps ties, and how they fall decides the minimum reached.
const labelDescents = 3

type comparer struct {
	x, y           Embedding
	features       measure.FeatureCosts
	costs, flipped []float64
	solver         *solver
}

func newComparer(x, y Embedding, alpha float64) *comparer {
	features := measure.FeatureCosts{X: x.Graphs, Y: y.Graphs, Add: vec.GapKernels(vec.Active()).Squared}
	return &comparer{x: x, y: y, features: features, solver: newSolver(alpha)}
}

func (c *comparer) Compare(ctx context.Context, row, col int) (float64, error) {
	if c.x.Key(row) == c.y.Key(col) {
		return 0, nil
	}
	return c.solve(ctx, row, col)
}

// solve makes the class with the greater key the plan's rows, whichever came first.
func (c *comparer) solve(ctx context.Context, row, col int) (float64, error) {
	rows, cols := c.y.of(c.y.Graphs, col), c.x.of(c.x.Graphs, row)
	c.costs = measure.Zeros(c.costs, rows.Rows, cols.Rows)
	descents := 1
	if len(c.x.Features)+len(c.y.Features) == 0 {
		descents = labelDescents
		left, right := c.x.Class(row)
		top, bottom := c.y.Class(col)
		measure.AddMismatches(c.costs, c.y.Labels[top:bottom], c.x.Labels[left:right], 1)
	} else if err := c.features.AddTo(ctx, c.costs, row, col, 1); err != nil {
		return 0, err
	}
	identical := c.x.Key(row) == c.y.Key(col)
	if c.x.Key(row).Compare(c.y.Key(col)) > 0 {
		c.flipped = measure.Transpose(c.flipped, c.costs, rows.Rows, cols.Rows)
		return c.solver.solve(ctx, c.flipped, cols, rows, identical, descents)
	}
	return c.solver.solve(ctx, c.costs, rows, cols, identical, descents)
}

// Match returns the plan between the two graphs of an embedding, the first as the
// rows. A cell's cost is what a unit of mass there adds, given the rest of the plan.
func Match(ctx context.Context, e Embedding, alpha float64) (measure.Matching, error) {
	row, col := int(e.ClassOf[1]), int(e.ClassOf[0])
	if err := work.CheckMemory(comparerBytes(e.Points(row), e.Points(col)), "matching the graphs"); err != nil {
		return measure.Matching{}, err
	}
	c := newComparer(e, e, alpha)
	if _, err := c.solve(ctx, row, col); err != nil {
		return measure.Matching{}, err
	}
	m := measure.Matching{Plan: c.solver.best, Cost: c.solver.cellCosts(ctx)}
	if row > col {
		m.Plan, m.Cost = measure.Transpose(nil, m.Plan, e.Points(row), e.Points(col)), measure.Transpose(nil, m.Cost, e.Points(row), e.Points(col))
	}
	return m, ctx.Err()
}
