package measure_test

import (
	"context"
	"fmt"

	"graphmover/gocore/graph"
	"graphmover/gocore/measure"
)

// The first and last graphs are one molecule, numbered from either end.
func ExampleNewGraphs() {
	batch, _ := graph.NewBatch(graph.Lists{
		Nodes: []int32{3, 2, 3}, Edges: []int32{2, 1, 2}, Ends: []int32{0, 1, 1, 2, 0, 1, 0, 1, 1, 2},
		Names: []string{"C", "O"}, NodeLabels: []int32{0, 0, 1, 0, 1, 1, 0, 0},
	})
	graphs, _ := measure.NewGraphs(context.Background(), batch, nil)
	fmt.Println(graphs.ClassOf)
	// Output: [1 0 1]
}
