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
func Distances(x, y *Embedding) pairwise.Source { return source(x, y, ot.Exact(), false) }

// SmoothedDistances is Distances with entropic transport. Its values are never
// below the exact ones, and need not be 0 between a graph and itself.
func SmoothedDistances(x, y *Embedding, smoothing ot.Smoothing) pairwise.Source {
	return source(x, y, ot.Smoothed(smoothing), true)
}

func source(x, y *Embedding, method ot.Method, smoothed bool) pairwise.Source {
	inY := make([]int32, x.Palette.Len())
	for colour, hash := range x.Palette.Hashes {
		inY[colour] = y.Palette.Find(hash)
	}
	return pairwise.Source{
		Rows: x.CloudOf, Cols: y.CloudOf, Symmetric: x == y,
		ComparerBytes: comparerBytes(x, y, method, smoothed),
		NewComparer: func() pairwise.Comparer {
			return &comparer{
				overlap:  overlap{x: x, y: y, inY: inY, slot: make([]int32, y.Palette.Len())},
				narrow:   newSolver[int16](),
				medium:   newSolver[int32](),
				wide:     newSolver[int64](),
				real:     realSolver{solve: method.NewSolver()},
				smoothed: smoothed,
			}
		},
	}
}

// A comparer holds each pair's costs in the narrowest numbers that cannot overflow.
type comparer struct {
	overlap  overlap
	narrow   *solver[int16]
	medium   *solver[int32]
	wide     *solver[int64]
	real     realSolver
	smoothed bool
}

func (c *comparer) Compare(ctx context.Context, row, col int) (float64, error) {
	a, b := &c.overlap.x.Clouds[row], &c.overlap.y.Clouds[col]
	if a.Hash == b.Hash && !c.smoothed {
		return 0, nil
	}
	c.overlap.focus(a)
	switch costBytes(b.len(), a.len(), a.Largest+b.Largest) {
	case 2:
		return compareIn(ctx, c, c.narrow, b)
	case 4:
		return compareIn(ctx, c, c.medium, b)
	case 8:
		return compareIn(ctx, c, c.wide, b)
	}
	return c.real.distance(ctx, &c.overlap, b, c.real.hugeCosts(&c.overlap, b))
}

func compareIn[T ot.Integer](ctx context.Context, c *comparer, s *solver[T], other *Cloud) (float64, error) {
	if err := s.fillCosts(ctx, &c.overlap, other); err != nil {
		return 0, err
	}
	if !c.smoothed {
		return s.distance(ctx, &c.overlap, other)
	}
	return c.real.distance(ctx, &c.overlap, other, func(point int, costs []float64, step int) {
		for row := range other.len() {
			costs[row*step] = float64(*s.simplex.Cell(row, point))
		}
	})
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
	return 16 // Too many for a Simplex.
}

func comparerBytes(x, y *Embedding, method ot.Method, smoothed bool) float64 {
	rows, largestY := y.extent()
	cols, largestX := x.extent()
	if x == y && !smoothed && len(y.Clouds) > 1 { // A cloud is never solved against itself.
		cols = y.Clouds[len(y.Clouds)-2].len()
	}
	// Twice over, because every narrower solver keeps its own matrix.
	costs := 2 * float64(rows) * float64(cols+vec.Bytes) * float64(costBytes(rows, cols, largestX+largestY))
	if smoothed {
		costs += method.Bytes(rows, cols) + 8*float64(rows)*float64(cols)
	}
	return costs + 4*float64(y.Palette.Len())
}

// extent returns the most points in a cloud and the most nodes in a tree.
func (e *Embedding) extent() (points int, largest uint64) {
	for _, cloud := range e.Clouds {
		points, largest = max(points, cloud.len()), max(largest, cloud.Largest)
	}
	return points, largest
}
