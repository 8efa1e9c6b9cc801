package wwls

import (
	"context"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/ot"
	"graphmover/gocore/pairwise"
)

// Distances returns the source of distances from the graphs of x to those of y,
// which may be the same Embedding. The two must have the same height.
// Setting up costs time in proportion to x's colours, not y's terms, so put
// queries in x and a large fitted set in y.
func Distances(x, y *Embedding) pairwise.Source {
	inY := make([]int32, x.Palette.Len())
	for colour, hash := range x.Palette.Hashes {
		inY[colour] = y.Palette.Find(hash)
	}
	return pairwise.Source{
		Rows: x.CloudOf, Cols: y.CloudOf, Symmetric: x == y,
		ComparerBytes: comparerBytes(x, y),
		NewComparer: func() pairwise.Comparer {
			return &comparer{
				overlap: overlap{x: x, y: y, inY: inY, slot: make([]int32, y.Palette.Len())},
				narrow:  newSolver[int16](),
				medium:  newSolver[int32](),
				wide:    newSolver[int64](),
				huge:    hugeSolver{emd: ot.NewEMD()},
			}
		},
	}
}

// A comparer solves each pair in the narrowest numbers that cannot overflow.
type comparer struct {
	overlap overlap
	narrow  *solver[int16]
	medium  *solver[int32]
	wide    *solver[int64]
	huge    hugeSolver
}

func (c *comparer) Compare(ctx context.Context, row, col int) (float64, error) {
	a, b := &c.overlap.x.Clouds[row], &c.overlap.y.Clouds[col]
	if a.Hash == b.Hash {
		return 0, nil
	}
	c.overlap.focus(a)
	switch costBytes(b.len(), a.len(), a.Largest+b.Largest) {
	case 2:
		return c.narrow.distance(ctx, &c.overlap, b)
	case 4:
		return c.medium.distance(ctx, &c.overlap, b)
	case 8:
		return c.wide.distance(ctx, &c.overlap, b)
	}
	return c.huge.distance(ctx, &c.overlap, b)
}

// costBytes returns the memory that each ground cost takes.
func costBytes(rows, cols int, maxCost uint64) int {
	switch {
	case ot.Fits[int16](rows, cols, maxCost):
		return 2
	case ot.Fits[int32](rows, cols, maxCost):
		return 4
	case ot.Fits[int64](rows, cols, maxCost):
		return 8
	}
	return 16 // A float64, and its copy in the solver.
}

func comparerBytes(x, y *Embedding) float64 {
	rows, largestY := y.extent()
	cols, largestX := x.extent()
	if x == y && len(y.Clouds) > 1 { // A cloud is never solved against itself.
		cols = y.Clouds[len(y.Clouds)-2].len()
	}
	// Twice over, because every narrower solver keeps its own matrix.
	costs := 2 * float64(rows) * float64(cols+vec.Bytes) * float64(costBytes(rows, cols, largestX+largestY))
	return costs + 4*float64(y.Palette.Len())
}

// extent returns the most points in a cloud and the most nodes in a tree.
func (e *Embedding) extent() (points int, largest uint64) {
	for _, cloud := range e.Clouds {
		points, largest = max(points, cloud.len()), max(largest, cloud.Largest)
	}
	return points, largest
}

// An overlap numbers the subtrees that one cloud of x shares with y. Only
// those bring two points closer than the sum of their sizes.
type overlap struct {
	x, y *Embedding
	inY  []int32 // For each colour of x, the same colour in y, or -1.

	cloud  *Cloud
	slot   []int32 // For each colour of y, its place in shared plus one, or 0.
	shared []int32
}

func (o *overlap) focus(cloud *Cloud) {
	if o.cloud == cloud {
		return
	}
	for _, colour := range o.shared {
		o.slot[colour] = 0
	}
	o.cloud, o.shared = cloud, o.shared[:0]
	for _, point := range o.x.Points[cloud.Start:cloud.End] {
		for _, term := range o.x.terms(point) {
			if colour := o.inY[term.Index]; colour >= 0 && o.slot[colour] == 0 {
				o.shared = append(o.shared, colour)
				o.slot[colour] = int32(len(o.shared))
			}
		}
	}
}

// slotOf returns the slot of a term of the cloud, or 0 if y lacks its subtree.
func (o *overlap) slotOf(term vec.Term) int {
	if colour := o.inY[term.Index]; colour >= 0 {
		return int(o.slot[colour])
	}
	return 0
}
