// Package wwls is the Wasserstein Weisfeiler-Lehman Subtree distance.
//
// A node becomes a point: the vector that counts the complete subtrees of its
// Weisfeiler-Lehman tree. A graph becomes the cloud of its nodes' points, with
// equal weights. The distance between two graphs is the earth mover's distance
// between their clouds, with the L1 distance as ground cost.
package wwls

import (
	"context"
	"slices"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/wl"
	"graphmover/gocore/work"
)

// An Embedding is the clouds of a batch of graphs. Its fields are flat arrays
// without pointers, so that a caller can keep them in its own memory; their
// meaning is private to this package.
type Embedding struct {
	Palette wl.Palette
	Terms   []vec.Term // The subtree counts of every distinct point, indexed by colour.

	// The points of all clouds. Nodes of one graph with the same tree are one point.
	Points  []vec.Span
	Weights []int32

	// The distinct clouds, in the order of their keys.
	Clouds  []Cloud
	CloudOf pairwise.Classes // By graph.
	Largest []uint64         // One value: the greatest of the clouds'.
}

// A Cloud is Points[Start:End] of an Embedding.
type Cloud struct {
	Key        measure.Key
	Start, End int
	Mass       int64  // The sum of the weights, which have no common factor.
	Largest    uint64 // The nodes in the largest tree, capped at hugeTree.
}

// hugeTree is too large for any integer solver, and safe to add to itself.
const hugeTree = 1 << 62

func (c Cloud) len() int { return c.End - c.Start }

// Embed returns the clouds of a batch, for trees of the given height.
// It reports one unit of progress for each height.
func Embed(ctx context.Context, progress *work.Progress, batch *graph.Batch, height int) (*Embedding, error) {
	return embed(ctx, progress, batch, height, nil)
}

// EmbedNodes is Embed with a point for every node, in order, and the classes of the Graphs as clouds.
func EmbedNodes(ctx context.Context, progress *work.Progress, graphs *measure.Graphs, height int) (*Embedding, error) {
	return embed(ctx, progress, &graphs.Batch, height, graphs.Keys)
}

func embed(ctx context.Context, progress *work.Progress, batch *graph.Batch, height int, keys []measure.Key) (*Embedding, error) {
	progress.Expect(height + 1)
	refinement, err := wl.Refine(ctx, batch, height)
	if err != nil {
		return nil, err
	}
	trees, err := countSubtrees(ctx, batch, refinement, progress)
	if err != nil {
		return nil, err
	}

	e := &Embedding{Palette: refinement.Palette, Terms: trees.terms, Largest: []uint64{0}}
	e.Points, e.Weights = make([]vec.Span, 0, len(batch.NodeLabels)+batch.Len()), make([]int32, 0, len(batch.NodeLabels)+batch.Len())
	clouds, merge := make([]Cloud, batch.Len()), keys == nil
	for g := range clouds {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		first, end := batch.Nodes(g)
		if clouds[g] = e.appendCloud(refinement.Colours[height][first:end], trees, merge); merge {
			keys = append(keys, clouds[g].Key)
		}
		clouds[g].Key = keys[g]
	}
	var members []int
	e.CloudOf, members = measure.Classify(keys)
	for _, g := range members {
		e.Clouds, e.Largest[0] = append(e.Clouds, clouds[g]), max(e.Largest[0], clouds[g].Largest)
	}
	return e, nil
}

// appendCloud appends the points of a graph whose nodes have these colours.
// With merge, it sorts them by hash and makes equal ones one point.
func (e *Embedding) appendCloud(colours []int32, trees *forest, merge bool) Cloud {
	cloud := Cloud{Start: len(e.Points)}
	if len(colours) == 0 { // One point: the empty tree.
		e.Points, e.Weights = append(e.Points, vec.Span{}), append(e.Weights, 1)
		cloud.End, cloud.Mass = cloud.Start+1, 1
		return cloud
	}

	hashes := e.Palette.Hashes
	if merge {
		slices.SortFunc(colours, func(a, b int32) int { return hashes[a].Compare(hashes[b]) })
	}
	distinct := colours[:0]
	for k, colour := range colours {
		if k == 0 || !merge || colour != distinct[len(distinct)-1] {
			distinct = append(distinct, colour)
			e.Points, e.Weights = append(e.Points, trees.spans[colour]), append(e.Weights, 0)
		}
		e.Weights[len(e.Weights)-1]++
	}
	cloud.End, cloud.Key.Size = len(e.Points), len(distinct)

	weights, factor := e.Weights[cloud.Start:], int32(0)
	for _, weight := range weights {
		factor = gcd(factor, weight)
	}
	for p, colour := range distinct {
		weights[p] /= factor
		cloud.Mass += int64(weights[p])
		cloud.Key.Hash = cloud.Key.Hash.Plus(hashes[colour].With(uint64(weights[p])))
		cloud.Largest = max(cloud.Largest, trees.sizes[colour].min(count{low: hugeTree}).low)
	}
	return cloud
}

func gcd(a, b int32) int32 {
	for a != 0 {
		a, b = b%a, a
	}
	return b
}

func (e *Embedding) terms(point vec.Span) []vec.Term { return e.Terms[point.Start:point.End] }
