package wwls

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

func Example() {
	ctx := context.Background()
	batch, _ := graph.NewBatch(graph.Lists{ // Ethanol and ethylamine.
		Nodes: []int32{3, 3}, Edges: []int32{2, 2}, Ends: []int32{0, 1, 1, 2, 0, 1, 1, 2},
		Names: []string{"C", "O", "N"}, NodeLabels: []int32{0, 0, 1, 0, 0, 2},
	})
	embedding, _ := Embed(ctx, nil, batch, 1)
	distances := make([]float64, 4)
	err := pairwise.Matrix(ctx, work.Pool{}, Distances(embedding, embedding, Options{}), distances)
	fmt.Println(distances, err)
	// Output: [0 2 2 0] <nil>
}

func mustEmbed(t testing.TB, batch *graph.Batch, height int) *Embedding {
	embedding, err := Embed(t.Context(), nil, batch, height)
	if err != nil {
		t.Fatal(err)
	}
	return embedding
}

func matrix(t testing.TB, workers int, x, y *Embedding) []float64 {
	out := make([]float64, len(x.CloudOf)*len(y.CloudOf))
	if err := pairwise.Matrix(t.Context(), work.Pool{Workers: workers}, Distances(x, y, Options{}), out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestEveryNumberWidthGivesTheSameDistances(t *testing.T) {
	e := mustEmbed(t, graphtest.Random(t, 1, 30, 70), 3)
	want := matrix(t, 1, e, e)
	// Overstating the trees' sizes forces the wider solvers.
	for _, largest := range []uint64{1 << 16, 1 << 32, hugeTree} {
		for c := range e.Clouds {
			e.Clouds[c].Largest = largest
		}
		for k, got := range matrix(t, 1, e, e) {
			if got != want[k] && (largest != hugeTree || math.Abs(got-want[k]) > 1e-13*want[k]) {
				t.Fatalf("with trees of %d nodes, cell %d is %v, want %v", largest, k, got, want[k])
			}
		}
	}
}

func TestValuesDoNotDependOnThreadsOrOnWhichCloudIsInFocus(t *testing.T) {
	for _, height := range []int{0, 2, 12, 40} {
		batch := graphtest.Random(t, 2, 25, 30)
		x, y := mustEmbed(t, batch, height), mustEmbed(t, batch, height)
		if !slices.Equal(matrix(t, 1, x, x), matrix(t, 7, x, y)) {
			t.Errorf("the values differ at height %d", height)
		}
	}
}

func BenchmarkDistances(b *testing.B) {
	e := mustEmbed(b, graphtest.Random(b, 3, 100, 60), 3)
	for b.Loop() {
		matrix(b, 1, e, e)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*100*99/2), "ns/pair")
}
