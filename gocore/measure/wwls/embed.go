// Package wwls is the Wasserstein Weisfeiler-Lehman Subtree distance.
//
// A node becomes a point: the vector that counts the complete subtrees of its
// Weisfeiler-Lehman tree. A graph becomes the cloud of its nodes' points, with
// equal weights. The distance between two graphs is the earth mover's distance
// between their clouds, with the L1 distance as ground cost.
package wwls

import (
	"cmp"
	"context"
	"slices"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/vec"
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

	// The distinct clouds, by number of points and then by hash: an order that
	// does not depend on how the graphs or their nodes were numbered.
	Clouds  []Cloud
	CloudOf pairwise.Classes // By graph.
}

// A Cloud is Points[Start:End] of an Embedding, ordered by hash.
type Cloud struct {
	Hash       wl.Hash
	Start, End int
	Mass       int64  // The sum of the weights, which have no common factor.
	Largest    uint64 // The nodes in the largest tree, capped at hugeTree.
}

// hugeTree is too large for any integer solver, and safe to add to itself.
const hugeTree = 1 << 62

func (c Cloud) len() int { return c.End - c.Start }

func (c Cloud) compare(other Cloud) int {
	return cmp.Or(cmp.Compare(c.len(), other.len()), c.Hash.Compare(other.Hash))
}

// Embed returns the clouds of a batch, for trees of the given height.
// It reports one unit of progress for each height.
func Embed(ctx context.Context, progress *work.Progress, batch *graph.Batch, height int) (*Embedding, error) {
	progress.Expect(height + 1)
	refinement, err := wl.Refine(ctx, batch, height)
	if err != nil {
		return nil, err
	}
	trees, err := countSubtrees(ctx, batch, refinement, progress)
	if err != nil {
		return nil, err
	}

	e := &Embedding{Palette: refinement.Palette, Terms: trees.terms, CloudOf: make(pairwise.Classes, batch.Len())}
	var distinct wl.Palette
	for g := range batch.Len() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		first, end := batch.Nodes(g)
		cloud := e.appendCloud(refinement.Colours[height][first:end], trees)
		if e.CloudOf[g] = distinct.Intern(cloud.Hash); distinct.Len() > len(e.Clouds) {
			e.Clouds = append(e.Clouds, cloud)
		} else {
			e.Points, e.Weights = e.Points[:cloud.Start], e.Weights[:cloud.Start]
		}
	}

	slices.SortFunc(e.Clouds, Cloud.compare)
	rank := make([]int32, len(e.Clouds))
	for r, cloud := range e.Clouds {
		rank[distinct.Find(cloud.Hash)] = int32(r)
	}
	for g, number := range e.CloudOf {
		e.CloudOf[g] = rank[number]
	}
	return e, nil
}

// appendCloud appends the points of a graph whose nodes have these colours, which it reorders.
func (e *Embedding) appendCloud(colours []int32, trees *forest) Cloud {
	cloud := Cloud{Start: len(e.Points)}
	if len(colours) == 0 { // One point: the empty tree.
		e.Points, e.Weights = append(e.Points, vec.Span{}), append(e.Weights, 1)
		cloud.End, cloud.Mass = cloud.Start+1, 1
		return cloud
	}

	hashes := e.Palette.Hashes
	slices.SortFunc(colours, func(a, b int32) int { return hashes[a].Compare(hashes[b]) })
	for k, colour := range colours {
		if k == 0 || colour != colours[k-1] {
			e.Points, e.Weights = append(e.Points, trees.spans[colour]), append(e.Weights, 0)
		}
		e.Weights[len(e.Weights)-1]++
	}
	cloud.End = len(e.Points)

	weights, factor := e.Weights[cloud.Start:], int32(0)
	for _, weight := range weights {
		factor = gcd(factor, weight)
	}
	for p, colour := range slices.Compact(colours) {
		weights[p] /= factor
		cloud.Mass += int64(weights[p])
		cloud.Hash = cloud.Hash.Plus(wl.Pair(hashes[colour], wl.Hash{Lo: uint64(weights[p])}))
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
