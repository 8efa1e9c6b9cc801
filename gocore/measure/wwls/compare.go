package wwls

import (
	"context"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/histogram"
	"graphmover/gocore/ot"
	"graphmover/gocore/pairwise"
)

// Distances returns the source of distances from the graphs of x to those of y,
// which may be the same Embedding. The two must have the same height.
// Setting up costs time in proportion to x's colours, not y's terms, so put
// queries in x and a large fitted set in y.
func Distances(x, y *Embedding, options Options) pairwise.Source {
	inY := x.Palette.Translate(&y.Palette)
	source := pairwise.Source{
		Rows: x.CloudOf, Cols: y.CloudOf, Symmetric: x == y,
		ComparerBytes: comparerBytes(x, y, options),
		NewComparer:   func() pairwise.Comparer { return newComparer(x, y, inY, options) },
	}
	if options.Means != nil {
		source.NewBounder = func() pairwise.Bounder { return meanBounder{newAverager(x), options.Means, inY} }
	}
	return source
}

// Options vary the distance. The zero Options give the paper's.
type Options struct {
	// Smoothing, unless nil, makes the transport entropic. A graph is then at a positive distance from itself.
	Smoothing *ot.Smoothing

	// FeatureScale, unless 0, times the L1 distance between nodes' features is added to the ground
	// cost. The embeddings must then come from [EmbedNodes] of the graphs X and Y.
	FeatureScale float64
	X, Y         *measure.Graphs

	// Means, unless nil, is [IndexMeans] of the columns. It changes no value, but lets searches skip most.
	Means *histogram.Index
}

func (o Options) method() ot.Method {
	if o.Smoothing != nil {
		return ot.Smoothed(*o.Smoothing)
	}
	return ot.Exact()
}

// whole reports whether the integer solvers apply.
func (o Options) whole() bool { return o.Smoothing == nil && o.FeatureScale == 0 }

// A comparer holds each pair's costs in the narrowest numbers that cannot overflow.
type comparer struct {
	options Options
	overlap overlap
	narrow  *solver[int16]
	medium  *solver[int32]
	wide    *solver[int64]

	// For costs that are not whole, or overflow 64 bits.
	real        measure.Transport
	features    measure.FeatureCosts
	costs, a, b []float64
}

func newComparer(x, y *Embedding, inY []int32, options Options) *comparer {
	c := &comparer{
		options:  options,
		overlap:  overlap{x: x, y: y, inY: inY, slot: make([]int32, y.Palette.Len())},
		narrow:   newSolver[int16](),
		medium:   newSolver[int32](),
		wide:     newSolver[int64](),
		features: measure.FeatureCosts{X: options.X, Y: options.Y, Add: vec.GapKernels(vec.Active()).Absolute},
	}
	c.real = measure.Transport{Ground: c, Solve: options.method().NewSolver()}
	return c
}

// An integerSolver is a solver of any width.
type integerSolver interface {
	fillCosts(ctx context.Context, o *overlap, other *Cloud) error
	distance(ctx context.Context, o *overlap, other *Cloud, limit float64) (float64, error)
	copyCosts(costs []float64, cols int)
}

// focus prepares for a pair, and returns the solver that fits it, if one does.
func (c *comparer) focus(row, col int) (integerSolver, *Cloud) {
	a, b := &c.overlap.x.Clouds[row], &c.overlap.y.Clouds[col]
	c.overlap.focus(a)
	switch costBytes(b.len(), a.len(), a.Largest+b.Largest) {
	case 2:
		return c.narrow, b
	case 4:
		return c.medium, b
	case 8:
		return c.wide, b
	}
	return nil, b
}

func (c *comparer) Compare(ctx context.Context, row, col int) (float64, error) {
	return c.CompareWithin(ctx, row, col, unlimited)
}

func (c *comparer) CompareWithin(ctx context.Context, row, col int, limit float64) (float64, error) {
	if c.overlap.x.Clouds[row].Key == c.overlap.y.Clouds[col].Key && c.options.Smoothing == nil {
		return 0, nil
	}
	solver, other := c.focus(row, col)
	if solver == nil || !c.options.whole() {
		return c.real.Compare(ctx, row, col)
	}
	if err := solver.fillCosts(ctx, &c.overlap, other); err != nil {
		return 0, err
	}
	return solver.distance(ctx, &c.overlap, other, limit)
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

func comparerBytes(x, y *Embedding, options Options) float64 {
	rows, largestY := y.extent()
	cols, largestX := x.extent()
	if x == y && options.whole() && len(y.Clouds) > 1 { // A cloud is never solved against itself.
		cols = y.Clouds[len(y.Clouds)-2].len()
	}
	// Twice over, because every narrower solver keeps its own matrix.
	costs := 2 * float64(rows) * float64(cols+vec.Bytes) * float64(costBytes(rows, cols, largestX+largestY))
	if !options.whole() {
		costs += measure.TransportBytes(options.method(), rows, cols)
	}
	return costs + 4*float64(y.Palette.Len())
}

// extent returns the most points in a cloud and the most nodes in a tree.
func (e *Embedding) extent() (points int, largest uint64) {
	if len(e.Clouds) == 0 {
		return 0, 0
	}
	return e.Clouds[len(e.Clouds)-1].len(), e.Largest[0]
}
