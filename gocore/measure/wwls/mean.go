package wwls

import (
	"context"

	"graphmover/gocore/measure/histogram"
)

// Means returns the mean point of each graph. The L1 distance between two of
// them, [histogram.Differences], is a lower bound on the graphs' distance.
func Means(ctx context.Context, e *Embedding) (*histogram.Embedding, error) {
	var b histogram.Builder
	a := newAverager(e)
	for g := 0; g < len(e.CloudOf) && ctx.Err() == nil; g++ {
		for _, entry := range a.mean(int(e.CloudOf[g])) {
			b.Add(b.Bin(e.Palette.Hashes[entry.Bin], histogram.Witness{}), entry.Value)
		}
		b.EndGraph(1)
	}
	return b.Finish(ctx)
}

// IndexMeans returns the clouds' mean points by colour, for [Options.Means].
func IndexMeans(ctx context.Context, e *Embedding) (histogram.Index, error) {
	return histogram.NewIndex(ctx, e.Palette.Len(), len(e.Clouds), newAverager(e).mean)
}

type averager struct {
	*Embedding
	sums    []float64 // By colour.
	entries []histogram.Entry
}

func newAverager(e *Embedding) *averager {
	return &averager{Embedding: e, sums: make([]float64, e.Palette.Len())}
}

// mean returns a cloud's mean point by colour, which is valid until the next call.
func (a *averager) mean(class int) []histogram.Entry {
	cloud := a.Clouds[class]
	a.entries = a.entries[:0]
	for p := cloud.Start; p < cloud.End; p++ {
		for _, term := range a.terms(a.Points[p]) {
			if a.sums[term.Index] == 0 {
				a.entries = append(a.entries, histogram.Entry{Bin: int(term.Index)})
			}
			a.sums[term.Index] += float64(float64(a.Weights[p]) * countOf(term).float())
		}
	}
	for k, entry := range a.entries {
		a.entries[k].Value, a.sums[entry.Bin] = a.sums[entry.Bin]/float64(cloud.Mass), 0
	}
	return a.entries
}

// A meanBounder bounds distances by those between mean points. That holds with
// features and smoothing too, since they only raise the cost.
type meanBounder struct {
	rows *averager
	cols *histogram.Index
	inY  []int32
}

// slack covers rounding, and the mass that a smoothed plan may misplace.
const slack = 1e-7

func (b meanBounder) LowerBounds(row int) func(from int, bounds []float64) {
	mean := b.rows.mean(row)
	return func(from int, bounds []float64) {
		clear(bounds)
		var size float64
		for _, own := range mean {
			if size += own.Value; b.inY[own.Bin] >= 0 {
				b.cols.AddMinima(bounds, from, b.inY[own.Bin], own.Value)
			}
		}
		for k, other := range b.cols.Sums[from:][:len(bounds)] {
			if bounds[k] = (size+other)*(1-slack) - 2*bounds[k]; bounds[k] < 0 {
				bounds[k] = 0
			}
		}
	}
}
