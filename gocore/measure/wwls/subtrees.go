package wwls

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/vec"
	"graphmover/gocore/wl"
	"graphmover/gocore/work"
)

// A forest holds, for each colour of one height, how often every complete
// subtree occurs in its tree. Subtrees are colours too, so no tree is built:
//
//	counts(colour) = unit(colour) + the sum of counts(child) over its children.
type forest struct {
	terms []vec.Term
	spans []vec.Span // By colour; empty for the colours of other heights.
	sizes []count    // By colour: the nodes in its tree, which is the sum of its terms.
}

// countSubtrees returns the forest of the greatest height.
func countSubtrees(ctx context.Context, batch *graph.Batch, refinement *wl.Refinement, progress *work.Progress) (*forest, error) {
	colours := refinement.Palette.Len()
	if err := work.CheckMemory(float64(colours)*64, "counting subtrees"); err != nil {
		return nil, err
	}
	newForest := func() *forest { return &forest{spans: make([]vec.Span, colours), sizes: make([]count, colours)} }
	below, above := newForest(), newForest()
	sum := accumulator{counts: make([]count, colours)}

	for height, colouring := range refinement.Colours {
		for v, colour := range colouring {
			if above.spans[colour].End != 0 {
				continue
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			size := count{low: 1}
			sum.add(size.term(colour))
			if height > 0 {
				for _, u := range batch.Successors(v) {
					child := refinement.Colours[height-1][u]
					size = size.plus(below.sizes[child])
					for _, term := range below.terms[below.spans[child].Start:below.spans[child].End] {
						sum.add(term)
					}
				}
			}
			if size.high>>(MaxTreeBits-64) != 0 {
				return nil, fmt.Errorf("graph %d: its trees have over 2^%d nodes at height %d; h can be at most %d",
					batch.GraphOf(v), MaxTreeBits, height, height-1)
			}
			if err := above.plant(ctx, colour, size, &sum); err != nil {
				return nil, err
			}
		}
		if height > 0 {
			for _, colour := range refinement.Colours[height-1] {
				below.spans[colour] = vec.Span{}
			}
		}
		below, above = above, below
		above.terms = above.terms[:0]
		progress.Advance(1)
	}
	return below, nil
}

// plant moves the accumulated counts into the forest as the tree of a colour.
func (f *forest) plant(ctx context.Context, colour int32, size count, sum *accumulator) error {
	start, end := len(f.terms), len(f.terms)+len(sum.touched)
	if end > cap(f.terms) {
		if end > math.MaxUint32 {
			return fmt.Errorf("%w: the subtree counts pass 64 GB; lower h", work.ErrMemory)
		}
		if err := work.CheckMemory(float64(2*end)*float64(unsafe.Sizeof(vec.Term{})), "counting subtrees"); err != nil {
			return err
		}
		grown := make([]vec.Term, 0, 2*end)
		for run := range slices.Chunk(f.terms, 1<<20) { // Copying gigabytes must stay interruptible.
			if grown = append(grown, run...); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		f.terms = grown
	}
	for _, subtree := range sum.touched {
		f.terms = append(f.terms, sum.counts[subtree].term(subtree))
		sum.counts[subtree] = count{}
	}
	sum.touched = sum.touched[:0]
	f.spans[colour], f.sizes[colour] = vec.Span{Start: uint32(start), End: uint32(end)}, size
	return nil
}

// An accumulator sums sparse vectors.
type accumulator struct {
	counts  []count
	touched []int32
}

func (a *accumulator) add(term vec.Term) {
	total := &a.counts[term.Index]
	if *total == (count{}) {
		a.touched = append(a.touched, term.Index)
	}
	*total = total.plus(countOf(term))
}
