// Package nn trains graph classifiers of one form: an encoder turns each node
// into a point, a readout turns each graph's points into a vector, and a small
// head turns that into class probabilities.
//
// Every step returns its result together with the function that carries a
// gradient back through it. Work is always divided in the same way, so the
// number of threads never changes a result.
package nn

import (
	"fmt"
	"math/rand/v2"
)

// An Architecture describes an encoder and a head.
type Architecture struct {
	Inputs, Classes int
	Widths          []int // Of the encoder's layers.
	HeadWidth       int

	// GIN gives each layer two linear maps with biases, where a GCN has one without.
	GIN bool
	// Slope is that of the activation below zero: 0 for ReLU.
	Slope float64
	// AdjacencyScale multiplies adjacency + identity.
	AdjacencyScale float64
	// BoundPoints draws the encoder's points into the unit ball. A head that standardises
	// is blind to scale, so nothing else stops learned keys from growing without end.
	BoundPoints bool
	// Standardise makes the head standardise the readout's vector.
	Standardise bool
	// Centre makes it first subtract each vector's own mean. Distances to similar
	// keys rise and fall together, which would drown their differences.
	Centre bool
}

// NewEncoder adds an encoder's tensors, whose names start with a prefix, to the parameters.
func NewEncoder[T Real](ps *Parameters[T], prefix string, kind Kind, a Architecture) (encoder Network[T]) {
	rectify, in := rectifier[T]{T(a.Slope)}, a.Inputs
	for depth, out := range a.Widths {
		name, aggregate := fmt.Sprint(prefix, ".", depth), aggregation[T]{depth, T(a.AdjacencyScale)}
		linear := newLinear(ps, name, kind, in, out, a.GIN)
		linear.first = depth == 0
		switch {
		case a.GIN:
			encoder = append(encoder, aggregate, linear, rectify, newLinear(ps, name+".outer", kind, out, out, true), rectify)
		case depth == 0 && in < out: // The two commute, so aggregate where the rows are short.
			encoder = append(encoder, aggregate, linear, rectify)
		default:
			encoder = append(encoder, linear, aggregate, rectify)
		}
		in = out
	}
	if a.BoundPoints {
		encoder = append(encoder, bounder[T]{})
	}
	return encoder
}

func newLinear[T Real](ps *Parameters[T], name string, kind Kind, in, out int, bias bool) *Linear[T] {
	l := &Linear[T]{Weight: ps.New(name+".weight", kind, in, out)}
	if bias {
		l.Bias = ps.New(name+".bias", kind, 1, out)
	}
	return l
}

// A Readout turns each cloud of points into a vector. It may have parameters and a loss of its own.
type Readout[T Real] interface {
	// Width returns the length of the vectors.
	Width() int
	// Initialise sets the parameters, after the encoder's have been set.
	Initialise(data *Data[T], random *rand.Rand)

	// Prepare must follow every change of the parameters. What it prepares lives
	// as long as p's trip, and serves any number of Forward calls, even at once.
	Prepare(p *Pass[T])
	Forward(p *Pass[T], points Matrix[T], clouds []Cloud[T]) (Matrix[T], Backward[T])
	// Finish ends a backward pass. It adds the readout's own loss to the gradients,
	// and returns it with a statistic to report.
	Finish(p *Pass[T]) (loss, statistic float64)
	// AfterStep follows each step of the optimiser.
	AfterStep()
}

// A Model is a classifier of graphs. It serves one call at a time.
type Model[T Real] struct {
	Architecture
	Parameters[T]
	Encoder, Head Network[T]
	Readout       Readout[T]

	predicting *Pass[T]
}

// NewModel returns a model whose parameters are all zero. All sizes must be
// positive. When newReadout is called, the model has its encoder but no head.
func NewModel[T Real](a Architecture, newReadout func(*Model[T]) Readout[T]) *Model[T] {
	m := &Model[T]{Architecture: a, predicting: NewPass[T]()}
	m.Encoder = NewEncoder(&m.Parameters, "encoder", Weight, a)
	m.Readout = newReadout(m)
	width := m.Readout.Width()
	if a.Standardise {
		m.Head = Network[T]{standardiser[T]{m.New("head.mean", Buffer, 1, width), m.New("head.variance", Buffer, 1, width), a.Centre}}
	}
	m.Head = append(m.Head,
		newLinear(&m.Parameters, "head.0", Weight, width, a.HeadWidth, true),
		rectifier[T]{T(a.Slope)},
		newLinear(&m.Parameters, "head.1", Weight, a.HeadWidth, a.Classes, true))
	return m
}

// Initialise draws the parameters that training starts from.
func (m *Model[T]) Initialise(data *Data[T], seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	m.Encoder.initialise(random)
	m.Head.initialise(random)
	m.Readout.Initialise(data, random)
}

// forward returns the readout's vectors and the head's logits. The readout must be prepared.
func (m *Model[T]) forward(p *Pass[T], batch *minibatch[T]) (vectors, logits Matrix[T], back func(dLogits Matrix[T])) {
	p.Graph = batch
	points, backEncoder := m.Encoder.Forward(p, batch.input(p, m.Inputs))
	vectors, backReadout := m.Readout.Forward(p, points, batch.clouds)
	logits, backHead := m.Head.Forward(p, vectors)
	return vectors, logits, func(dLogits Matrix[T]) { backEncoder(backReadout(backHead(dLogits))) }
}

// Pooling returns the readout that sums each graph's points, or with mean averages them.
func Pooling[T Real](mean bool) func(*Model[T]) Readout[T] {
	return func(m *Model[T]) Readout[T] { return pooling[T]{m.Widths[len(m.Widths)-1], mean} }
}

type pooling[T Real] struct {
	width int
	mean  bool
}

func (r pooling[T]) Width() int                              { return r.width }
func (pooling[T]) Initialise(*Data[T], *rand.Rand)           {}
func (pooling[T]) Prepare(*Pass[T])                          {}
func (pooling[T]) Finish(*Pass[T]) (loss, statistic float64) { return 0, 0 }
func (pooling[T]) AfterStep()                                {}

func (r pooling[T]) Forward(p *Pass[T], points Matrix[T], clouds []Cloud[T]) (Matrix[T], Backward[T]) {
	sums := make([][]Term[T], len(clouds))
	for g, cloud := range clouds {
		sums[g] = cloud.Points
	}
	return weightedSums(p, points, sums, func(g int) T {
		if r.mean {
			return 1 / T(clouds[g].Nodes)
		}
		return 1
	})
}
