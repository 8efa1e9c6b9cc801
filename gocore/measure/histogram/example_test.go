package histogram_test

import (
	"context"

	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/histogram"
)

func ExampleProducts() {
	ctx, batch := context.Background(), graphtest.EthanolAndEthylamine()
	counts, _ := histogram.Colours(ctx, batch, 1, false)
	graphtest.Print(histogram.Products(counts, counts, measure.Form{}))
	graphtest.Print(histogram.Intersections(counts, counts, measure.Form{}))
	// Output:
	// [8 5 5 8]
	// [6 3 3 6]
}
