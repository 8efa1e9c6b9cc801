package wwls

import (
	"context"

	"graphmover/gocore/measure/histogram"
)

// Means returns the mean point of each graph. The L1 distance between two of
// them, [histogram.Differences], is a lower bound on the graphs' distance.
func Means(ctx context.Context, e *Embedding) (*histogram.Embedding, error) {
	var b histogram.Builder
	for g := 0; g < len(e.CloudOf) && ctx.Err() == nil; g++ {
		cloud := e.Clouds[e.CloudOf[g]]
		for p := cloud.Start; p < cloud.End; p++ {
			for _, term := range e.terms(e.Points[p]) {
				b.Add(b.Bin(e.Palette.Hashes[term.Index], histogram.Witness{}), float64(float64(e.Weights[p])*countOf(term).float()))
			}
		}
		b.EndGraph(float64(cloud.Mass))
	}
	return b.Finish(ctx)
}
