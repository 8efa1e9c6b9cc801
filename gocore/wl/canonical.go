package wl

import (
	"context"
	"slices"

	"graphmover/gocore/graph"
)

// CanonicalOrder returns the nodes of a graph, from 0, in an order that depends
// only on its structure and their colours, which it overwrites. names holds the
// hashes of the batch's names.
//
// It refines the colours until they are stable, singles out one node of a colour
// that several share, and goes on until all differ. That is canonical whenever
// nodes that refinement cannot tell apart are truly symmetric, which fails only
// for some regular graphs.
func CanonicalOrder(ctx context.Context, batch *graph.Batch, g int, colours, names []Hash) []int32 {
	first, _ := batch.Nodes(g)
	order, next := make([]int32, len(colours)), make([]Hash, len(colours))
	for v := range order {
		order[v] = int32(v)
	}
	for distinct := 0; ctx.Err() == nil; {
		slices.SortFunc(order, func(a, b int32) int { return colours[a].Compare(colours[b]) })
		count, shared := min(len(order), 1), -1
		for k := len(order) - 1; k > 0; k-- {
			if colours[order[k]] != colours[order[k-1]] {
				count++
			} else {
				shared = k
			}
		}
		if shared < 0 {
			break
		}
		if count == distinct {
			colours[order[shared]] = colours[order[shared]].With(0)
		}
		distinct = count

		// Arcs inform both their ends, so that direction never hides a difference.
		clear(next)
		for v, colour := range colours {
			labels := batch.ArcLabels(first + v)
			for arc, u := range batch.Successors(first + v) {
				out, in := colours[int(u)-first], Hash{colour.Lo, colour.Hi}
				if labels != nil {
					out, in = Pair(names[labels[arc]], out), Pair(names[labels[arc]], in)
				}
				next[v], next[int(u)-first] = next[v].Plus(out), next[int(u)-first].Plus(in)
			}
		}
		for v := range colours {
			colours[v] = Pair(colours[v], next[v])
		}
	}
	return order
}
