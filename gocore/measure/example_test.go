package measure_test

import (
	"context"
	"fmt"

	"graphmover/gocore/graph"
	"graphmover/gocore/measure"
	"graphmover/gocore/measure/fgw"
	"graphmover/gocore/measure/histogram"
	"graphmover/gocore/measure/walk"
	"graphmover/gocore/measure/wwl"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// Every measure ends in a Source, so the same call gives any matrix.
func Example() {
	ctx := context.Background()
	batch, _ := graph.NewBatch(graph.Lists{ // Ethanol and ethylamine.
		Nodes: []int32{3, 3}, Edges: []int32{2, 2}, Ends: []int32{0, 1, 1, 2, 0, 1, 1, 2},
		Names: []string{"C", "O", "N"}, NodeLabels: []int32{0, 0, 1, 0, 0, 2},
	})
	show := func(name string, source pairwise.Source) {
		values := make([]float64, 4)
		err := pairwise.Matrix(ctx, work.Pool{}, source, values)
		fmt.Printf("%s %.3g %v\n", name, values, err)
	}

	counts, _ := histogram.Colours(ctx, batch, 1, false)
	show("subtree", histogram.Products(counts, counts, measure.Form{}))
	show("assignment", histogram.Intersections(counts, counts, measure.Form{}))

	fractions, _ := wwl.EmbedLabels(ctx, batch, 1)
	show("wwl", wwl.Categorical(fractions, fractions))

	graphs, _ := measure.NewGraphs(ctx, batch, nil)
	paths, _ := fgw.ShortestPaths(ctx, graphs)
	show("fgw", fgw.Distances(fgw.Embedding{Graphs: graphs, Paths: paths}, fgw.Embedding{Graphs: graphs, Paths: paths}, 0))

	settings := walk.Settings{Decay: 0.1, Labelled: true}
	walks, _ := walk.Embed(ctx, graphs, settings)
	show("walk", walk.Kernel(walks, walks, settings, measure.Form{}))
	// Output:
	// subtree [8 5 5 8] <nil>
	// assignment [6 3 3 6] <nil>
	// wwl [0 0.5 0.5 0] <nil>
	// fgw [0 0.333 0.333 0] <nil>
	// walk [5.69 4.44 4.44 5.69] <nil>
}
