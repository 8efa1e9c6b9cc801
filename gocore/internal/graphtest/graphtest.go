// Package graphtest makes batches of graphs for tests.
package graphtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"graphmover/gocore/graph"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// Random returns graphs of 0 to maxNodes nodes with few labels, so that many
// subtrees repeat. Some are directed, and some have self-loops or isolated nodes.
func Random(t testing.TB, seed uint64, graphs, maxNodes int) *graph.Batch {
	random := rand.New(rand.NewPCG(seed, 0))
	lists := graph.Lists{Names: []string{"a", "b"}}
	for range graphs {
		nodes, edges, directed := random.Int32N(int32(maxNodes)+1), int32(0), random.IntN(4) == 0
		for u := range nodes {
			lists.NodeLabels = append(lists.NodeLabels, random.Int32N(2))
			for v := range nodes {
				if (directed || u <= v) && random.Int32N(nodes+1) < 2 {
					lists.Ends, lists.EdgeLabels = append(lists.Ends, u, v), append(lists.EdgeLabels, random.Int32N(5)/4)
					edges++
				}
			}
		}
		lists.Nodes, lists.Edges, lists.Directed = append(lists.Nodes, nodes), append(lists.Edges, edges), append(lists.Directed, directed)
	}
	batch, err := graph.NewBatch(lists)
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

// EthanolAndEthylamine returns the chains CCO and CCN.
func EthanolAndEthylamine() *graph.Batch {
	batch, _ := graph.NewBatch(graph.Lists{
		Nodes: []int32{3, 3}, Edges: []int32{2, 2}, Ends: []int32{0, 1, 1, 2, 0, 1, 1, 2},
		Names: []string{"C", "O", "N"}, NodeLabels: []int32{0, 0, 1, 0, 0, 2},
	})
	return batch
}

// Print prints a source's [pairwise.Matrix], row after row.
func Print(source pairwise.Source) {
	values := make([]float64, len(source.Rows)*len(source.Cols))
	if err := pairwise.Matrix(context.Background(), work.Pool{}, source, values); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%.3g\n", values)
}
