package wl_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/wl"
)

func ExampleRefine() {
	path, _ := graph.NewBatch(graph.Lists{
		Nodes: []int32{5}, Edges: []int32{4}, Ends: []int32{0, 1, 1, 2, 2, 3, 3, 4},
		Names: []string{"C"}, NodeLabels: make([]int32, 5),
	})
	refinement, _ := wl.Refine(context.Background(), path, 2)
	fmt.Println(refinement.Colours)
	// Output: [[0 0 0 0 0] [1 2 2 2 1] [3 4 5 4 3]]
}

func TestHashingEqualsExactInterning(t *testing.T) {
	const height = 6
	batch := graphtest.Random(t, 1, 500, 20)
	refinement, err := wl.Refine(t.Context(), batch, height)
	if err != nil {
		t.Fatal(err)
	}
	known, below := map[string]int32{}, []int32(nil)
	for k := range height + 1 {
		want := make([]int32, len(batch.NodeLabels))
		for v, label := range batch.NodeLabels {
			var children []string
			for arc, u := range batch.Successors(v) {
				if k > 0 {
					children = append(children, fmt.Sprint(batch.ArcLabels(v)[arc], ":", below[u]))
				}
			}
			slices.Sort(children)
			tree := fmt.Sprint(label, children)
			if _, ok := known[tree]; !ok {
				known[tree] = int32(len(known))
			}
			want[v] = known[tree]
		}
		if !slices.Equal(refinement.Colours[k], want) {
			t.Fatalf("the colours differ at height %d", k)
		}
		below = want
	}
}
