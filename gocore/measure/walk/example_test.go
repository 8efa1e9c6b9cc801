package walk_test

import (
	"context"

	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/walk"
)

func ExampleKernel() {
	ctx, batch := context.Background(), graphtest.EthanolAndEthylamine()
	graphs, _ := measure.NewGraphs(ctx, batch, nil)
	settings := walk.Settings{Decay: 0.1, Labelled: true}
	walks, _ := walk.Embed(ctx, graphs, settings)
	graphtest.Print(walk.Kernel(walks, walks, settings, measure.Form{}))
	// Output:
	// [5.69 4.44 4.44 5.69]
}
