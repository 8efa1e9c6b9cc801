package nn

import (
	"context"
	"fmt"

	"graphmover/gocore/graph"
	"graphmover/gocore/wl"
)

// Data is graphs as a model reads them. A node's input is its label, one-hot,
// followed by its features. A label from Labels on is unknown, and all zeros.
type Data[T Real] struct {
	*graph.Batch
	Labels   int
	Features []T // Node by node.

	// For training and validation, by graph.
	Classes []int32
	Weights []T // Of the graphs in the loss, with a mean of 1; empty means equal.

	// colours[depth][node] is equal where the activations at that depth must be.
	colours     [][]int32
	colourCount int
}

// prepare checks the data against an architecture, and finds the nodes that need computing only once.
func (d *Data[T]) prepare(ctx context.Context, a Architecture) error {
	nodes := len(d.NodeLabels)
	if len(d.Features) != nodes*(a.Inputs-d.Labels) {
		return fmt.Errorf("%d labels and %d features do not give %d nodes %d inputs", d.Labels, len(d.Features), nodes, a.Inputs)
	}
	if len(d.Features) == 0 {
		refinement, err := wl.Refine(ctx, d.Batch, len(a.Widths))
		if err != nil {
			return err
		}
		d.colours, d.colourCount = refinement.Colours, refinement.Palette.Len()
		return nil
	}
	own := make([]int32, nodes)
	for v := range own {
		own[v] = int32(v)
	}
	d.colours, d.colourCount = nil, nodes
	for range len(a.Widths) + 1 {
		d.colours = append(d.colours, own)
	}
	return nil
}

// Input writes the input of a node into a row of zeros.
func (d *Data[T]) Input(row []T, node int) {
	if label := int(d.NodeLabels[node]); label < d.Labels {
		row[label] = 1
	}
	copy(row[d.Labels:], d.Features[node*(len(row)-d.Labels):])
}
