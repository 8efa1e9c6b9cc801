package nn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"graphmover/gocore/work"
)

// Training holds the settings of the optimiser, which is Adam.
type Training struct {
	Epochs, BatchSize int
	Rate, WeightDecay float64
	Cosine            bool    // Whether the rate falls to zero along half a cosine.
	MaxNorm           float64 // Longer gradients are shortened to this, unless it is 0.
	Seed              uint64

	// Patience, unless 0, stops training after that many epochs without a better validation loss.
	Patience int
}

// A Record describes an epoch. The training figures are means over its steps.
type Record struct {
	Loss, CrossEntropy, Accuracy, Statistic float64
	ValidationLoss, ValidationAccuracy      float64
}

var errDiverged = errors.New("the loss or its gradient is not finite")

// Train runs the epochs, and reports each. With Patience, keep says whether the
// model is the best so far; otherwise it is always true. validation may be nil.
// After an error the model is in the middle of an epoch, and not to be used.
//
// A model is ready to predict after its last epoch, and after any that is validated.
// Training for 0 epochs readies one that was kept from another.
func (m *Model[T]) Train(ctx context.Context, pool work.Pool, t Training, data, validation *Data[T], report func(r Record, keep bool)) error {
	for _, d := range []*Data[T]{data, validation} {
		if d != nil {
			if err := d.prepare(ctx, m.Architecture); err != nil {
				return err
			}
		}
	}
	pool.Progress.Expect(t.Epochs)
	m.MakeTrainable()
	trainer := trainer[T]{m, t, pool, NewPass[T](), newMinibatch(data)}
	if t.Epochs == 0 {
		return m.calibrate(ctx, pool, trainer.pass, data)
	}
	incoming := Record{ValidationLoss: math.Inf(1)}
	if t.Patience > 0 && m.Steps > 0 { // A model that is trained further has its own score to beat.
		if err := trainer.validate(ctx, validation, &incoming); err != nil {
			return err
		}
	}
	for epoch, best, bestLoss := 0, -1, incoming.ValidationLoss; epoch < t.Epochs; epoch++ {
		record, err := trainer.epoch(ctx, epoch)
		if err == nil && (validation != nil || epoch == t.Epochs-1) {
			err = m.calibrate(ctx, pool, trainer.pass, data)
		}
		if err == nil && validation != nil {
			err = trainer.validate(ctx, validation, &record)
		}
		if errors.Is(err, errDiverged) || errors.Is(err, errOverflow) {
			return fmt.Errorf("training diverged in epoch %d: %w; lower the learning rate, or scale the adjacency", epoch+1, errDiverged)
		} else if err != nil {
			return err
		}
		if t.Patience == 0 || record.ValidationLoss < bestLoss {
			best, bestLoss = epoch, record.ValidationLoss
		}
		report(record, best == epoch)
		if pool.Progress.Advance(1); t.Patience > 0 && epoch-best >= t.Patience {
			break
		}
	}
	return nil
}

type trainer[T Real] struct {
	*Model[T]
	Training Training
	pool     work.Pool
	pass     *Pass[T]
	batch    *minibatch[T]
}

func (t *trainer[T]) epoch(ctx context.Context, epoch int) (mean Record, err error) {
	settings, n := t.Training, t.batch.data.Len()
	order := rand.New(rand.NewPCG(settings.Seed, uint64(t.Epochs+1))).Perm(n)
	steps := (n + settings.BatchSize - 1) / settings.BatchSize // All of nearly one size.
	if t.Standardise {
		steps = max(min(steps, n/2), 1) // One graph alone has no variance.
	}
	for step := range steps {
		graphs := order[step*n/steps : (step+1)*n/steps]
		t.pass.Restart(ctx, t.pool.Workers, true)
		record := t.backpropagate(graphs)
		norm := t.gradientNorm(t.pass)
		if t.pass.Err() != nil {
			return mean, t.pass.Err()
		} else if !finite([]float64{record.Loss, norm}) {
			return mean, errDiverged
		}

		rate, scale := settings.Rate, 1.0
		if settings.Cosine {
			rate *= (1 + math.Cos(math.Pi*float64(epoch*steps+step)/float64(settings.Epochs*steps))) / 2
		}
		if settings.MaxNorm > 0 && norm > settings.MaxNorm {
			scale = settings.MaxNorm / norm
		}
		t.adamStep(t.pass, scale, rate, settings.WeightDecay)
		t.Readout.AfterStep()

		share := float64(len(graphs)) / float64(n)
		mean.Loss += share * record.Loss
		mean.CrossEntropy += share * record.CrossEntropy
		mean.Accuracy += share * record.Accuracy
		mean.Statistic += share * record.Statistic
	}
	for _, tensor := range t.Tensors {
		if values := tensor.Value.Data; !finite([]T{t.pass.Dot(values, values)}) {
			return mean, errDiverged
		}
	}
	t.Epochs++
	return mean, t.pass.Err()
}

// backpropagate adds the gradient of the loss on some graphs to the tensors'.
func (t *trainer[T]) backpropagate(graphs []int) (record Record) {
	p, data := t.pass, t.batch.data
	t.batch.fill(graphs)
	t.Readout.Prepare(p)
	_, logits, back := t.forward(p, t.batch)

	probabilities, share := make([]float64, logits.Cols), 1/float64(len(graphs))
	for row, g := range graphs {
		loss, correct := data.score(g, logits.Row(row), probabilities)
		record.CrossEntropy, record.Accuracy = record.CrossEntropy+share*loss, record.Accuracy+share*correct
		probabilities[data.Classes[g]]--
		for c, excess := range probabilities {
			logits.Row(row)[c] = T(excess * share * data.weight(g))
		}
	}
	t.Encoder.PrepareBackward(p)
	t.Head.PrepareBackward(p)
	back(logits)
	record.Loss, record.Statistic = t.Readout.Finish(p)
	record.Loss += record.CrossEntropy
	return record
}

func (t *trainer[T]) validate(ctx context.Context, data *Data[T], record *Record) error {
	losses, correct := make([]float64, data.Len()), make([]float64, data.Len())
	err := t.evaluate(ctx, t.pool, t.pass, data, count(data.Len()), func(g int, _, logits []T) {
		losses[g], correct[g] = data.score(g, logits, make([]float64, len(logits)))
	})
	record.ValidationLoss, record.ValidationAccuracy = floats.Sum(losses)/float64(data.Len()), floats.Sum(correct)/float64(data.Len())
	return err
}

// score writes a graph's probabilities, and returns its weighted cross-entropy, and 1 if it is classed correctly.
func (d *Data[T]) score(g int, logits []T, probabilities []float64) (loss, correct float64) {
	if slices.Index(logits, slices.Max(logits)) == int(d.Classes[g]) {
		correct = 1
	}
	return d.weight(g) * (softmax(probabilities, logits) - float64(logits[d.Classes[g]])), correct
}

func (d *Data[T]) weight(g int) float64 {
	if len(d.Weights) == 0 {
		return 1
	}
	return float64(d.Weights[g])
}

// Loss returns the training loss on all the data as one batch, and adds its gradient to the tensors'.
func (m *Model[T]) Loss(ctx context.Context, data *Data[T]) (float64, error) {
	if err := data.prepare(ctx, m.Architecture); err != nil {
		return 0, err
	}
	m.MakeTrainable()
	t := trainer[T]{Model: m, pass: NewPass[T](), batch: newMinibatch(data)}
	t.pass.Restart(ctx, 1, true)
	return t.backpropagate(count(data.Len())).Loss, t.pass.Err()
}
