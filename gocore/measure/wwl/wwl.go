// Package wwl is the Wasserstein Weisfeiler-Lehman distance.
//
// With labels, a node is its sequence of colours and the ground cost is the share
// of them that differ. That is a tree metric, so the distance is half the L1
// distance between histograms of colours, and needs no solver. With features, a
// node is its features and their smoothings, and the ground cost is Euclidean.
package wwl

import (
	"context"
	"math"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/histogram"
	"graphmover/gocore/ot"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/wl"
)

// EmbedLabels returns the histograms for [Categorical].
func EmbedLabels(ctx context.Context, batch *graph.Batch, height int) (*histogram.Embedding, error) {
	return histogram.Colours(ctx, batch, height, true)
}

// Categorical returns the source of distances between labelled graphs.
func Categorical(x, y *histogram.Embedding) pairwise.Source { return histogram.Differences(x, y, 0.5) }

// Continuous returns the source of distances between graphs whose features have been smoothed.
func Continuous(x, y *measure.Graphs) pairwise.Source {
	return pairwise.Source{
		Rows: x.ClassOf, Cols: y.ClassOf, Symmetric: x == y,
		ComparerBytes: measure.TransportBytes(ot.Exact(), y.Largest(), x.Largest()),
		NewComparer: func() pairwise.Comparer {
			return &measure.Transport{Ground: Euclidean(x, y), Solve: ot.Exact().NewSolver()}
		},
	}
}

type ground struct {
	x, y  *measure.Graphs
	fill  func(ctx context.Context, costs []float64, row, col int) error
	costs []float64
}

func (g *ground) Order(row, col int) int { return g.x.Key(row).Compare(g.y.Key(col)) }

func (g *ground) Pose(ctx context.Context, row, col int) (ot.Problem, error) {
	rows, cols := g.y.Points(col), g.x.Points(row)
	g.costs = measure.Zeros(g.costs, rows, cols)
	return ot.Problem{Rows: rows, Cols: cols, Cost: g.costs}, g.fill(ctx, g.costs, row, col)
}

// Euclidean returns the ground cost of [Continuous].
func Euclidean(x, y *measure.Graphs) measure.Ground {
	squares := measure.FeatureCosts{X: x, Y: y, Add: vec.GapKernels(vec.Active()).Squared}
	return &ground{x: x, y: y, fill: func(ctx context.Context, costs []float64, row, col int) error {
		err := squares.AddTo(ctx, costs, row, col, 1)
		for k, square := range costs {
			costs[k] = math.Sqrt(square)
		}
		return err
	}}
}

// Hamming returns the ground cost that [Categorical] solves in closed form, within one batch.
func Hamming(graphs *measure.Graphs, height int) measure.Ground {
	return &ground{x: graphs, y: graphs, fill: func(ctx context.Context, costs []float64, row, col int) error {
		refinement, err := wl.Refine(ctx, &graphs.Batch, height)
		if err != nil {
			return err
		}
		left, right := graphs.Class(row)
		top, bottom := graphs.Class(col)
		for _, colours := range refinement.Colours {
			measure.AddMismatches(costs, colours[top:bottom], colours[left:right], 1)
		}
		for k := range costs {
			costs[k] /= float64(height + 1)
		}
		return nil
	}}
}
