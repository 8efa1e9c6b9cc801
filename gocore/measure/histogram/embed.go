package histogram

import (
	"context"

	"graphmover/gocore/graph"
	"graphmover/gocore/wl"
	"graphmover/gocore/work"
)

// Colours counts each graph's colours at heights 0 to height. A bin's witness is
// a graph, a node of it and a height. With fractions, each graph's counts sum to 1,
// and a graph with no nodes has a bin to itself.
func Colours(ctx context.Context, batch *graph.Batch, height int, fractions bool) (*Embedding, error) {
	refinement, err := wl.RefineApart(ctx, batch, height)
	if err != nil {
		return nil, err
	}
	if err := work.CheckMemory(64*float64(len(batch.NodeLabels))*float64(height+1), "the histograms"); err != nil {
		return nil, err
	}
	colours := refinement.Palette.Len()
	b := Builder{Whole: !fractions, values: make([]float64, colours), entries: make([]Entry, 0, len(batch.NodeLabels)*(height+1))}
	b.e.Bins, b.e.Witnesses = refinement.Palette, make([]Witness, colours)
	for g := 0; g < batch.Len() && ctx.Err() == nil; g++ {
		first, end := batch.Nodes(g)
		for k, colours := range refinement.Colours {
			for v, colour := range colours[first:end] {
				b.e.Witnesses[colour] = Witness{int32(g), int32(v), int32(k)}
				b.Add(int(colour), 1)
			}
		}
		divisor := 1
		if fractions && first == end {
			b.Add(b.Bin(wl.Hash{}, Witness{}), 1)
		} else if fractions {
			divisor = (end - first) * (height + 1)
		}
		b.EndGraph(float64(divisor))
	}
	return b.Finish(ctx)
}

// Paths counts each graph's ordered pairs of connected nodes, by their labels
// and their distance. A bin's witness is the two labels and the distance.
func Paths(ctx context.Context, batch *graph.Batch) (*Embedding, error) {
	b := Builder{Whole: true}
	names, bins := wl.HashNames(batch.Names), map[Witness]int{}
	for g := range batch.Len() {
		first, end := batch.Nodes(g)
		hops, queue, labels := make([]int32, end-first), make([]int32, end-first), batch.NodeLabels[first:end]
		for from, label := range labels {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			batch.Hops(hops, queue, first, first+from)
			for to, length := range hops {
				if length <= 0 {
					continue
				}
				path := Witness{label, labels[to], length}
				bin, ok := bins[path]
				if !ok {
					bin = b.Bin(wl.Pair(names[label], names[labels[to]]).With(uint64(length)), path)
					bins[path] = bin
				}
				b.Add(bin, 1)
			}
		}
		b.EndGraph(1)
	}
	return b.Finish(ctx)
}
