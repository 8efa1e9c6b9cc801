package measure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"graphmover/gocore/graph"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/wl"
	"graphmover/gocore/work"
)

// Graphs is a batch kept whole, for the measures that compare nodes one by one.
type Graphs struct {
	graph.Batch
	Labels   []wl.Hash // By node.
	Features []float64 // By node, a row each.
	Original []int32   // By node: its number in its graph before it was reordered.

	Keys    []Key // By graph.
	ClassOf pairwise.Classes
	Members []int // A graph of each class.
}

// Class returns the range of nodes of a class's graph.
func (g *Graphs) Class(class int) (first, end int) { return g.Nodes(g.Members[class]) }

// Key returns the key of a class.
func (g *Graphs) Key(class int) Key { return g.Keys[g.Members[class]] }

// Dimensions returns the number of features that a node has.
func (g *Graphs) Dimensions() int { return len(g.Features) / max(len(g.Labels), 1) }

// Largest returns the most nodes that a graph has.
func (g *Graphs) Largest() int {
	if len(g.Members) == 0 {
		return 0
	}
	return g.Key(len(g.Members) - 1).Size
}

// NewGraphs keeps a batch with its nodes' features, if any. It reorders
// the nodes, so that neither ties nor rounding depend on how they were numbered.
func NewGraphs(ctx context.Context, batch *graph.Batch, features []float64) (*Graphs, error) {
	nodes := len(batch.NodeLabels)
	dimensions := len(features) / max(nodes, 1)
	if len(features) != nodes*dimensions {
		return nil, fmt.Errorf("%d features do not divide among %d nodes", len(features), nodes)
	}
	if err := work.CheckMemory(float64(100*nodes+16*len(features)), "ordering the nodes"); err != nil {
		return nil, err
	}
	out, names := new(Graphs), wl.HashNames(batch.Names)
	lists := graph.Lists{Names: batch.Names}
	for g := range batch.Len() {
		first, end := batch.Nodes(g)
		colours := make([]wl.Hash, end-first)
		for v := range colours {
			colours[v] = names[batch.NodeLabels[first+v]]
			for _, feature := range features[(first+v)*dimensions:][:dimensions] {
				colours[v] = colours[v].With(math.Float64bits(feature + 0))
			}
		}
		order := wl.CanonicalOrder(ctx, batch, g, colours, names)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}

		key := Key{Size: end - first, Hash: appendReordered(&lists, batch, g, order, names)}
		for _, v := range order {
			key.Hash = wl.Pair(key.Hash, colours[v])
			out.Labels = append(out.Labels, names[batch.NodeLabels[first+int(v)]])
			out.Features = append(out.Features, features[(first+int(v))*dimensions:][:dimensions]...)
		}
		out.Keys, out.Original = append(out.Keys, key), append(out.Original, order...)
	}
	reordered, err := graph.NewBatch(lists)
	if err != nil {
		return nil, err
	}
	out.Batch = *reordered
	out.ClassOf, out.Members = Classify(out.Keys)
	return out, nil
}

// appendReordered lists a graph arc by arc, with its nodes in a new order, and returns the hash of the arcs.
func appendReordered(lists *graph.Lists, batch *graph.Batch, g int, order []int32, names []wl.Hash) (hash wl.Hash) {
	first, _ := batch.Nodes(g)
	rank, before := make([]int32, len(order)), len(lists.Ends)
	for place, v := range order {
		rank[v] = int32(place)
	}
	var arcs []uint64
	for tail, v := range order {
		heads, labels := batch.Successors(first+int(v)), batch.ArcLabels(first+int(v))
		arcs = arcs[:0] // The new head, then the place among the node's arcs.
		for arc, head := range heads {
			arcs = append(arcs, uint64(rank[int(head)-first])<<32|uint64(arc))
		}
		slices.Sort(arcs)
		for _, both := range arcs {
			head, arc := int32(both>>32), uint32(both)
			lists.Ends, hash = append(lists.Ends, int32(tail), head), hash.With(uint64(tail)<<32|uint64(head))
			if labels != nil {
				lists.EdgeLabels, hash = append(lists.EdgeLabels, labels[arc]), wl.Pair(hash, names[labels[arc]])
			}
		}
		lists.NodeLabels = append(lists.NodeLabels, batch.NodeLabels[first+int(v)])
	}
	lists.Nodes, lists.Edges = append(lists.Nodes, int32(len(order))), append(lists.Edges, int32((len(lists.Ends)-before)/2))
	lists.Directed = append(lists.Directed, true)
	return hash
}

// Smooth extends each node's features by that many rounds of continuous
// Weisfeiler-Lehman: half of its own value, and half of its neighbours' mean.
func (g *Graphs) Smooth(ctx context.Context, rounds int) error {
	if err := wl.CheckHeight(rounds); err != nil {
		return err
	}
	raw, d := g.Features, g.Dimensions()
	if err := work.CheckMemory(8*float64(len(raw))*float64(rounds+1), "smoothing the features"); err != nil {
		return err
	}
	g.Features = make([]float64, len(raw)*(rounds+1))
	level := func(v, round int) []float64 { return g.Features[(v*(rounds+1)+round)*d:][:d] }
	for v := range g.Labels {
		copy(level(v, 0), raw[v*d:])
	}
	for round := range rounds {
		for v := 0; v < len(g.Labels) && ctx.Err() == nil; v++ {
			next := level(v, round+1)
			for _, u := range g.Successors(v) {
				for k, value := range level(int(u), round) {
					next[k] += value
				}
			}
			for k, own := range level(v, round) {
				next[k] = (own + next[k]/float64(max(len(g.Successors(v)), 1))) / 2
			}
		}
	}
	return ctx.Err()
}
