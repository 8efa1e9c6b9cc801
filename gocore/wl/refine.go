// Package wl is Weisfeiler-Lehman colour refinement.
//
// The colour of node v at height k stands for the tree of all walks of up to k
// steps from v: its root carries v's label, and its children are the trees at
// height k-1 of v's successors. Two nodes share a colour when those trees are
// equal, even at different heights, as happens when the walks run out.
package wl

import (
	"context"
	"fmt"
	"math"

	"graphmover/gocore/graph"
	"graphmover/gocore/work"
)

// MaxHeight is the most rounds of refinement.
const MaxHeight = 100

// CheckHeight refuses a negative height, and one above [MaxHeight].
func CheckHeight(height int) error {
	if height < 0 || height > MaxHeight {
		return fmt.Errorf("the height must be from 0 to %d, not %d", MaxHeight, height)
	}
	return nil
}

// A Refinement is the colours of a batch's nodes at every height.
type Refinement struct {
	Colours [][]int32 // Colours[k][v] is the colour of node v at height k.
	Palette Palette   // The hash of each colour, which identifies it outside this Refinement.
}

// A bound on the bytes that the palette allocates for each colour when it grows.
const bytesPerColour = 64

// Nodes between two looks at the context.
const cancelInterval = 1024

// Refine colours the batch at heights 0 to height. Edge labels, if the batch
// has them, are part of a tree.
func Refine(ctx context.Context, batch *graph.Batch, height int) (*Refinement, error) {
	return refine(ctx, batch, height, 0)
}

// RefineApart is Refine with no colour shared between heights.
func RefineApart(ctx context.Context, batch *graph.Batch, height int) (*Refinement, error) {
	return refine(ctx, batch, height, 1)
}

// refine adds the height times salt to every hash of children.
func refine(ctx context.Context, batch *graph.Batch, height int, salt uint64) (*Refinement, error) {
	if err := CheckHeight(height); err != nil {
		return nil, err
	}
	r := new(Refinement)
	labels := HashNames(batch.Names)
	for k := range height + 1 {
		colourBound := r.Palette.Len() + len(batch.NodeLabels)
		if colourBound > math.MaxInt32 {
			return nil, fmt.Errorf("the graphs have too many distinct subtrees at height %d for one batch", k)
		}
		if err := work.CheckMemory(float64(bytesPerColour*colourBound), "colouring the nodes"); err != nil {
			return nil, err
		}
		colours := make([]int32, len(batch.NodeLabels))
		for v, label := range batch.NodeLabels {
			if v%cancelInterval == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			var children Hash
			if k > 0 {
				children = r.hashChildren(batch, v, r.Colours[k-1], labels).Plus(Hash{Lo: salt * uint64(k)})
			}
			colours[v] = r.Palette.Intern(Pair(labels[label], children))
		}
		r.Colours = append(r.Colours, colours)
	}
	return r, nil
}

func (r *Refinement) hashChildren(batch *graph.Batch, v int, colours []int32, labels []Hash) (children Hash) {
	arcLabels := batch.ArcLabels(v)
	for arc, u := range batch.Successors(v) {
		child := r.Palette.Hashes[colours[u]]
		if arcLabels != nil {
			child = Pair(labels[arcLabels[arc]], child)
		}
		children = children.Plus(child)
	}
	return children
}
