package wwl_test

import (
	"context"

	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/measure/wwl"
)

func ExampleCategorical() {
	ctx, batch := context.Background(), graphtest.EthanolAndEthylamine()
	fractions, _ := wwl.EmbedLabels(ctx, batch, 1)
	graphtest.Print(wwl.Categorical(fractions, fractions))
	// Output:
	// [0 0.5 0.5 0]
}
