package fgw_test

import (
	"context"

	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/fgw"
)

func ExampleDistances() {
	ctx, batch := context.Background(), graphtest.EthanolAndEthylamine()
	graphs, _ := measure.NewGraphs(ctx, batch, nil)
	paths, _ := fgw.ShortestPaths(ctx, graphs)
	embedding := fgw.Embedding{Graphs: graphs, Paths: paths}
	graphtest.Print(fgw.Distances(embedding, embedding, 0))
	// Output:
	// [0 0.333 0.333 0]
}
