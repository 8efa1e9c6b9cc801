// Package graphtest makes batches of graphs for tests.
package graphtest

import (
	"math/rand/v2"
	"testing"

	"graphmover/gocore/graph"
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
