package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"graphmover/gocore/graph"
)

func ExampleNewBatch() {
	// An undirected edge with a self-loop, then a directed path.
	batch, _ := graph.NewBatch(graph.Lists{
		Nodes: []int32{2, 3}, Edges: []int32{2, 2}, Directed: []bool{false, true},
		Ends: []int32{0, 1, 1, 1, 0, 1, 1, 2},
	})
	for v, label := range batch.NodeLabels {
		fmt.Println("graph", batch.GraphOf(v), "degree", batch.Names[label], batch.Successors(v))
	}
	// Output:
	// graph 0 degree 1 [1]
	// graph 0 degree 2 [0 1]
	// graph 1 degree 1 [3]
	// graph 1 degree 1 [4]
	// graph 1 degree 0 []
}

func TestNewBatchNamesWhatIsWrong(t *testing.T) {
	one, two := []int32{1}, []int32{2}
	for want, lists := range map[string]graph.Lists{
		"different numbers":    {Nodes: two},
		"the limit is":         {Nodes: []int32{graph.MaxNodes + 1}, Edges: []int32{0}},
		"not all listed":       {Nodes: two, Edges: one},
		"ends at node 2":       {Nodes: two, Edges: one, Ends: []int32{0, 2}},
		"ends at node -1":      {Nodes: two, Edges: one, Ends: []int32{-1, 0}},
		"belong to no graph":   {Ends: []int32{0, 1}},
		"1 labels for 2 nodes": {Nodes: two, Edges: []int32{0}, NodeLabels: []int32{0}},
		"1 labels for 0 edges": {Nodes: two, Edges: []int32{0}, EdgeLabels: []int32{0}},
		"has no name":          {Nodes: one, Edges: []int32{0}, NodeLabels: []int32{0}},
	} {
		if _, err := graph.NewBatch(lists); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
