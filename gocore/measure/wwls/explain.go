package wwls

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/wl"
)

// differences visits each subtree of two points, with its count in each. counts is scratch space by colour, all zero.
func (e *Embedding) differences(p, q vec.Span, counts []float64, visit func(colour int32, inP, inQ float64)) {
	for _, term := range e.terms(q) {
		counts[term.Index] = countOf(term).float()
	}
	for _, term := range e.terms(p) {
		visit(term.Index, countOf(term).float(), counts[term.Index])
		counts[term.Index] = 0
	}
	for _, term := range e.terms(q) {
		if counts[term.Index] != 0 {
			visit(term.Index, 0, counts[term.Index])
			counts[term.Index] = 0
		}
	}
}

// FeatureScale returns the [Options.FeatureScale] that gives trees and features the
// same median positive cost, over a fixed sample of pairs of nodes. A part with none counts as 1.
func FeatureScale(ctx context.Context, e *Embedding, graphs *measure.Graphs) (float64, error) {
	var nodes [][2]int // Each node's point, and its row of features.
	for _, class := range slices.Sorted(slices.Values(e.CloudOf)) {
		first, end := graphs.Class(int(class))
		for v := range end - first {
			nodes = append(nodes, [2]int{e.Clouds[class].Start + v, first + v})
		}
	}
	pairs, d := min(len(nodes)*len(nodes), pairwise.MedianPairs), graphs.Dimensions()
	trees, features, counts := make([]float64, pairs), make([]float64, pairs), make([]float64, e.Palette.Len())
	random := rand.New(rand.NewPCG(0, 0))
	for k := 0; k < pairs && ctx.Err() == nil; k++ {
		pair := k
		if pairs == pairwise.MedianPairs {
			pair = random.IntN(len(nodes) * len(nodes))
		}
		u, v := nodes[pair/len(nodes)], nodes[pair%len(nodes)]
		e.differences(e.Points[u[0]], e.Points[v[0]], counts, func(_ int32, a, b float64) { trees[k] += math.Abs(a - b) })
		features[k] = floats.Distance(graphs.Features[u[1]*d:][:d], graphs.Features[v[1]*d:][:d], 1)
	}
	return cmp.Or(pairwise.PositiveMedian(trees), 1) / cmp.Or(pairwise.PositiveMedian(features), 1), ctx.Err()
}

// A Pattern is a subtree's part in the distance between two graphs.
type Pattern struct {
	Cost   float64
	Counts [2]float64 // Its mean count in a node's tree, in each graph.

	// It is the tree of this height at this node of this graph, in the nodes' original order.
	Graph, Node, Height int64
}

// Explain splits the cost of the trees under a plan among the subtrees. The
// embedding is [EmbedNodes] of two graphs, the first of which makes the plan's rows.
func Explain(ctx context.Context, e *Embedding, graphs *measure.Graphs, height int, plan []float64) ([]Pattern, error) {
	refinement, err := wl.Refine(ctx, &graphs.Batch, height) // It numbers the colours as it did for e.
	if err != nil {
		return nil, err
	}
	patterns, counts := make([]Pattern, e.Palette.Len()), make([]float64, e.Palette.Len())
	for k, colours := range slices.Backward(refinement.Colours) {
		for v, colour := range colours {
			patterns[colour] = Pattern{Graph: int64(graphs.GraphOf(v)), Node: int64(graphs.Original[v]), Height: int64(k)}
		}
	}
	rows, cols := e.Clouds[e.CloudOf[0]], e.Clouds[e.CloudOf[1]]
	merged := make([]float64, len(plan)) // Nodes of one colour share their mass evenly, which fills the plan.
	rowOf, colOf := firstAlike(graphs, refinement.Colours[height], 0), firstAlike(graphs, refinement.Colours[height], 1)
	for i, row := range rowOf {
		for j, col := range colOf {
			merged[row*len(colOf)+col] += plan[i*len(colOf)+j]
		}
	}
	for k := 0; k < len(plan) && ctx.Err() == nil; k++ {
		if mass := merged[k]; mass > 0 {
			e.differences(e.Points[rows.Start+k/cols.len()], e.Points[cols.Start+k%cols.len()], counts, func(colour int32, a, b float64) {
				p := &patterns[colour]
				p.Cost, p.Counts[0], p.Counts[1] = p.Cost+mass*math.Abs(a-b), p.Counts[0]+mass*a, p.Counts[1]+mass*b
			})
		}
	}
	patterns = slices.DeleteFunc(patterns, func(p Pattern) bool { return p.Cost == 0 })
	slices.SortStableFunc(patterns, func(a, b Pattern) int { return cmp.Compare(b.Cost, a.Cost) })
	return patterns, ctx.Err()
}

// firstAlike returns, for each point of a graph, the first that has its colour.
func firstAlike(graphs *measure.Graphs, colours []int32, g int) []int {
	class := int(graphs.ClassOf[g])
	first, end := graphs.Class(class)
	alike, seen := make([]int, graphs.Points(class)), map[int32]int{}
	for v, colour := range colours[first:end] {
		if _, ok := seen[colour]; !ok {
			seen[colour] = v
		}
		alike[v] = seen[colour]
	}
	return alike
}
