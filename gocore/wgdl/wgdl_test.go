package wgdl_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"graphmover/gocore/graph"
	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/nn"
	"graphmover/gocore/wgdl"
	"graphmover/gocore/work"
)

func Example() {
	ctx := context.Background()
	batch, _ := graph.NewBatch(graph.Lists{ // A path and a triangle.
		Nodes: []int32{3, 3}, Edges: []int32{2, 3}, Ends: []int32{0, 1, 1, 2, 0, 1, 1, 2, 0, 2},
	})
	data := &nn.Data[float32]{Batch: batch, Labels: len(batch.Names), Classes: []int32{0, 1}}
	model := nn.NewModel(
		nn.Architecture{Inputs: data.Labels, Classes: 2, Widths: []int{16, 8}, HeadWidth: 8, AdjacencyScale: 0.5},
		wgdl.Readout[float32](wgdl.Settings{KeysPerClass: 2, KeyNodes: 3, Lambda: 1, Iterations: 10, Momentum: 0.9}))
	model.Initialise(data, 1)
	training := nn.Training{Epochs: 100, BatchSize: 2, Rate: 0.01}
	fmt.Println(model.Train(ctx, work.Pool{}, training, data, nil, func(nn.Record, bool) {}))

	probabilities, distances := make([]float64, 2*2), make([]float64, 2*4)
	fmt.Println(model.Predict(ctx, work.Pool{}, data, probabilities, distances))
	fmt.Printf("%.0f\n", probabilities)
	// Output:
	// <nil>
	// <nil>
	// [1 0 0 1]
}

func TestGradientsEqualFiniteDifferences(t *testing.T) {
	dictionary := func(change func(*wgdl.Settings)) func(*nn.Model[float64]) nn.Readout[float64] {
		s := wgdl.Settings{KeysPerClass: 3, KeyNodes: 4, Lambda: 2, Iterations: 5, Beta: 0.7}
		change(&s)
		return wgdl.Readout[float64](s)
	}
	for name, c := range map[string]struct {
		readout  func(*nn.Model[float64]) nn.Readout[float64]
		gin      bool
		features int
		width    int
	}{
		"paper":   {readout: dictionary(func(s *wgdl.Settings) { s.SelfPairs = true })},
		"bounded": {readout: dictionary(func(s *wgdl.Settings) { s.Bounded = true }), features: 5},
		"wide":    {readout: dictionary(func(*wgdl.Settings) {}), features: 1, width: 65},
		"one key": {readout: dictionary(func(s *wgdl.Settings) { s.KeysPerClass, s.Bounded = 1, true })},
		"no OT":   {readout: dictionary(func(s *wgdl.Settings) { s.Lambda = 0 })},
		"no WD":   {readout: dictionary(func(s *wgdl.Settings) { s.Beta, s.KeyNodes = 0, 1 })},
		"steep":   {readout: dictionary(func(s *wgdl.Settings) { s.Lambda, s.Iterations = 300, 30 })},
		"GCN":     {readout: nn.Pooling[float64](true), features: 1},
		"GIN":     {readout: nn.Pooling[float64](false), gin: true},
	} {
		t.Run(name, func(t *testing.T) {
			random, batch := rand.New(rand.NewPCG(1, 2)), graphtest.Random(t, 4, 7, 6)
			data := &nn.Data[float64]{Batch: batch, Labels: 2, Classes: []int32{0, 1, 2, 0, 1, 2, 0}, Weights: []float64{1, 2, 1, 0.5, 1, 1, 0.5}}
			for range c.features * len(batch.NodeLabels) {
				data.Features = append(data.Features, random.NormFloat64())
			}
			model := nn.NewModel(nn.Architecture{
				Inputs: 2 + c.features, Classes: 3, Widths: []int{c.width + 5, 4, 3}, HeadWidth: 4,
				GIN: c.gin, Slope: 0.2, AdjacencyScale: 0.6, Standardise: name != "paper", Centre: !c.gin, BoundPoints: name != "paper",
			}, c.readout)
			model.Initialise(data, 3)
			for _, tensor := range model.Tensors { // Move off the activation's kink, and part the two encoders.
				for k := range tensor.Value.Data {
					tensor.Value.Data[k] += 0.2 * random.NormFloat64()
				}
			}
			checkGradients(t, model, data)
		})
	}
}

func checkGradients(t *testing.T, model *nn.Model[float64], data *nn.Data[float64]) {
	loss := func() float64 {
		loss, err := model.Loss(t.Context(), data)
		if err != nil {
			t.Fatal(err)
		}
		return loss
	}
	loss()
	gradients := map[string][]float64{}
	for _, tensor := range model.Tensors {
		gradients[tensor.Name] = append([]float64(nil), tensor.Gradient.Data...)
	}
	for _, tensor := range model.Tensors {
		for k := 0; k < len(gradients[tensor.Name]); k += 1 + len(tensor.Value.Data)/20 {
			value := tensor.Value.Data[k]
			want := fd.Derivative(func(x float64) float64 {
				tensor.Value.Data[k] = x
				return loss()
			}, value, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			tensor.Value.Data[k] = value
			if got := gradients[tensor.Name][k]; !(math.Abs(got-want) <= 1e-7+1e-5*math.Abs(want)) {
				t.Errorf("%s[%d]: gradient %v, finite difference %v", tensor.Name, k, got, want)
			}
		}
	}
}
