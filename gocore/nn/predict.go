package nn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"graphmover/gocore/work"
)

// predictionBatch is about the most graphs in a batch: enough to share most
// colours, and fixed so that threads change no result.
const predictionBatch = 128

var errOverflow = errors.New("the network's numbers overflowed; the graphs or their features are far larger than in training")

// Predict writes each graph's class probabilities and its readout's vector, row by row.
func (m *Model[T]) Predict(ctx context.Context, pool work.Pool, data *Data[T], probabilities, vectors []float64) error {
	if err := data.prepare(ctx, m.Architecture); err != nil {
		return err
	}
	pool.Progress.Expect(data.Len())
	defer func() { m.predicting.Graph = nil }() // The model may outlive the data's memory.
	return m.evaluate(ctx, pool, m.predicting, data, count(data.Len()), func(g int, vector, logits []T) {
		softmax(probabilities[g*len(logits):], logits)
		for k, value := range vector {
			vectors[g*len(vector)+k] = float64(value)
		}
		pool.Progress.Advance(1)
	})
}

// evaluate visits the outputs of some graphs, from any thread.
func (m *Model[T]) evaluate(ctx context.Context, pool work.Pool, shared *Pass[T], data *Data[T], graphs []int, visit func(g int, vector, logits []T)) error {
	shared.Restart(ctx, pool.Workers, false)
	if m.Readout.Prepare(shared); shared.Err() != nil {
		return shared.Err()
	}
	size := len(graphs)/(len(graphs)/predictionBatch+1) + 1
	batches := slices.Collect(slices.Chunk(graphs, size))
	return pool.Each(ctx, len(batches), func() work.Task {
		p, batch := NewPass[T](), newMinibatch(data)
		return func(ctx context.Context, k int) error {
			if len(batches) == 1 {
				p = shared // Its memory may be warm from the last call.
			} else {
				p.Restart(ctx, pool.Share(len(batches)), false)
			}
			batch.fill(batches[k])
			vectors, logits, _ := m.forward(p, batch)
			if p.Err() != nil {
				return p.Err()
			}
			if !finite(vectors.Data) || !finite(logits.Data) {
				return errOverflow
			}
			for row, g := range batches[k] {
				visit(g, vectors.Row(row), logits.Row(row))
			}
			return nil
		}
	})
}

// calibrate measures the statistics that the head standardises by. Running averages
// would not do: the readout's vectors can drift by many deviations within a few steps.
func (m *Model[T]) calibrate(ctx context.Context, pool work.Pool, shared *Pass[T], data *Data[T]) error {
	s, ok := m.Head[0].(standardiser[T])
	if !ok {
		return nil
	}
	const enough = 1024
	graphs := rand.New(rand.NewPCG(0, 0)).Perm(data.Len())[:min(data.Len(), enough)]
	mean, variance := s.mean.Value.Data, s.variance.Value.Data
	for j := range mean {
		mean[j], variance[j] = 0, 1
	}
	vectors := make([][]T, data.Len())
	err := m.evaluate(ctx, pool, shared, data, graphs, func(g int, vector, _ []T) {
		vectors[g] = slices.Clone(vector)
		s.centre(vectors[g])
	})
	if err != nil {
		return err
	}
	for j := range mean {
		var sum, squares float64
		origin := float64(vectors[graphs[0]][j]) // Measuring from a member avoids cancellation.
		for _, g := range graphs {
			x := float64(vectors[g][j]) - origin
			sum, squares = sum+x, squares+x*x
		}
		n := float64(len(graphs))
		mean[j], variance[j] = T(origin+sum/n), T(max(squares/n-sum*sum/n/n, 0))
	}
	return nil
}

func finite[T Real](values []T) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return value-value != 0 })
}

func count(n int) []int {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = k
	}
	return numbers
}

// softmax writes the probabilities, and returns the logarithm of their normaliser.
func softmax[T Real](probabilities []float64, logits []T) (logSum float64) {
	greatest, sum := float64(slices.Max(logits)), 0.0
	for c, logit := range logits {
		probabilities[c] = math.Exp(float64(logit) - greatest)
		sum += probabilities[c]
	}
	for c := range logits {
		probabilities[c] /= sum
	}
	return greatest + math.Log(sum)
}
