package nn

import (
	"context"
	"math"
	"math/rand/v2"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// A Kind says how training treats a tensor.
type Kind int

// The kinds of tensor.
const (
	Weight    Kind = iota // Trained, with weight decay.
	Undecayed             // Trained, without.
	Buffer                // Updated by its owner, not by gradients.
)

// A Tensor is a named matrix of a model.
type Tensor[T Real] struct {
	Name            string
	Kind            Kind
	Value, Gradient Matrix[T]

	mean, square []T // Adam's moments.
}

// Parameters is everything that a model has learned.
type Parameters[T Real] struct {
	Tensors       []*Tensor[T]
	Epochs, Steps int

	bytes float64 // Of all the values. Pages not yet touched would hide from separate checks.
}

// New adds a tensor of zeros.
func (ps *Parameters[T]) New(name string, kind Kind, rows, cols int) *Tensor[T] {
	ps.bytes += float64(rows) * float64(cols) * float64(vec.Bytes/vec.Width[T]())
	work.RequireMemory(2*ps.bytes, "the network")
	t := &Tensor[T]{Name: name, Kind: kind, Value: zeros[T](rows, cols)}
	ps.Tensors = append(ps.Tensors, t)
	return t
}

func zeros[T Real](rows, cols int) Matrix[T] {
	return vec.Dense(rows, cols, vec.Grow[T](nil, rows*cols))
}

// MakeTrainable gives the tensors their gradients and Adam's moments, which prediction does without.
func (ps *Parameters[T]) MakeTrainable() {
	work.RequireMemory(7*ps.bytes, "training the network") // With room for the caller's copy of the state.
	for _, t := range ps.Tensors {
		if rows, cols := t.Value.Rows, t.Value.Cols; t.Kind != Buffer && t.mean == nil {
			t.Gradient, t.mean, t.square = zeros[T](rows, cols), zeros[T](rows, cols).Data, zeros[T](rows, cols).Data
			for _, fresh := range [][]T{t.Gradient.Data, t.mean, t.square} {
				clear(fresh) // As in [Pass.Matrix].
			}
		}
	}
}

// An Array is one part of the state that training needs in order to continue.
type Array[T Real] struct {
	Name       string
	Rows, Cols int
	Data       []T `json:"-"`
}

// State lists the values of the tensors, and Adam's moments, which have no Data
// before MakeTrainable. Stored models use these names.
func (ps *Parameters[T]) State() (arrays []Array[T]) {
	for _, t := range ps.Tensors {
		rows, cols := t.Value.Rows, t.Value.Cols
		arrays = append(arrays, Array[T]{t.Name, rows, cols, t.Value.Data})
		if t.Kind != Buffer {
			arrays = append(arrays, Array[T]{"adam.mean." + t.Name, rows, cols, t.mean}, Array[T]{"adam.square." + t.Name, rows, cols, t.square})
		}
	}
	return arrays
}

// glorot draws a weight matrix from Glorot's uniform distribution.
func glorot[T Real](weight Matrix[T], random *rand.Rand) {
	bound := math.Sqrt(6 / float64(weight.Rows+weight.Cols))
	for k := range weight.Data {
		weight.Data[k] = T(bound * (2*random.Float64() - 1))
	}
}

func (ps *Parameters[T]) gradientNorm(p *Pass[T]) float64 {
	var squares float64
	for _, t := range ps.Tensors {
		squares += float64(p.Dot(t.Gradient.Data, t.Gradient.Data))
	}
	return math.Sqrt(squares)
}

// adamStep applies the gradients, times scale, and clears them.
func (ps *Parameters[T]) adamStep(p *Pass[T], scale, rate, decay float64) {
	const epsilon, run = 1e-8, 1 << 16
	ps.Steps++
	unbiasMean, unbiasRoot := 1-math.Pow(vec.AdamBeta1, float64(ps.Steps)), math.Sqrt(1-math.Pow(vec.AdamBeta2, float64(ps.Steps)))
	type part struct {
		*Tensor[T]
		from, to int
	}
	var parts []part
	for _, t := range ps.Tensors {
		for from := 0; from < len(t.mean); from += run {
			parts = append(parts, part{t, from, min(from+run, len(t.mean))})
		}
	}
	p.Each(len(parts), func(_ context.Context, k int) error {
		t, decay := parts[k], decay
		if t.Kind == Undecayed {
			decay = 0
		}
		p.Adam(t.Value.Data[t.from:t.to], t.Gradient.Data[t.from:], t.mean[t.from:], t.square[t.from:],
			T(scale), T(decay), T(rate*unbiasRoot/unbiasMean), T(epsilon*unbiasRoot))
		return nil
	})
}
