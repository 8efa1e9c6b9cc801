package nn_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/nn"
	"graphmover/gocore/wgdl"
	"graphmover/gocore/work"
)

func Example() {
	batch, _ := graph.NewBatch(graph.Lists{Nodes: []int32{2, 2}, Edges: []int32{0, 1}, Ends: []int32{0, 1}})
	data := &nn.Data[float32]{Batch: batch, Labels: len(batch.Names), Classes: []int32{0, 1}}
	gcn := nn.NewModel(
		nn.Architecture{Inputs: data.Labels, Classes: 2, Widths: []int{8}, HeadWidth: 8, AdjacencyScale: 1},
		nn.Pooling[float32](true))
	gcn.Initialise(data, 0)
	var last nn.Record
	err := gcn.Train(context.Background(), work.Pool{}, nn.Training{Epochs: 50, BatchSize: 2, Rate: 0.01}, data, nil,
		func(record nn.Record, _ bool) { last = record })
	fmt.Println(last.Accuracy, err)
	// Output: 1 <nil>
}

func TestThreadsNeverChangeAModel(t *testing.T) {
	train := func(workers int) (state []float32) {
		data := &nn.Data[float32]{Batch: graphtest.Random(t, 1, 150, 12), Labels: 2, Classes: slices.Repeat([]int32{0, 1}, 75)}
		model := nn.NewModel(
			nn.Architecture{Inputs: 2, Classes: 2, Widths: []int{200, 100, 8}, HeadWidth: 8, AdjacencyScale: 0.4, Standardise: true},
			wgdl.Readout[float32](wgdl.Settings{KeysPerClass: 3, KeyNodes: 5, Lambda: 20, Iterations: 3, Beta: 1, Bounded: true}))
		model.Initialise(data, 0)
		training := nn.Training{Epochs: 1, BatchSize: 75, Rate: 0.01}
		if err := model.Train(t.Context(), work.Pool{Workers: workers}, training, data, nil, func(nn.Record, bool) {}); err != nil {
			t.Fatal(err)
		}
		for _, array := range model.State() {
			state = append(state, array.Data...)
		}
		return state
	}
	if !slices.Equal(train(1), train(7)) {
		t.Error("the models differ")
	}
}
