// Package wgdl is the readout of deep Wasserstein Graph Discriminant Learning.
//
// A graph's vector is its entropic transport cost to each key of a dictionary.
// The keys are small graphs, with learned features and adjacency, which a slowly
// moving copy of the encoder turns into points. A discriminant loss draws the
// keys of one class together and pushes the classes apart.
package wgdl

import (
	"context"
	"math/rand/v2"
	"sync"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/nn"
	"graphmover/gocore/ot"
	"graphmover/gocore/work"
)

// Settings describes a dictionary.
type Settings struct {
	KeysPerClass, KeyNodes int
	// PadKeys fills a key whose graph is too small with blank nodes, not with further copies.
	PadKeys bool
	// Clamp keeps the adjacency and the one-hot features of the keys from 0 to 1.
	Clamp bool
	// Labels is the number of one-hot inputs.
	Labels int

	Lambda     float64 // One over the weight of the entropy; 0 gives the uniform plan.
	Iterations int     // Of Sinkhorn.
	Momentum   float64 // Of the keys' encoder.

	Beta float64 // The weight of the discriminant loss.
	// Bounded rewards r/(1+r) in place of the ratio r of distances between and within classes.
	Bounded bool
	// SelfPairs lets the transport within a class pair a key with itself.
	SelfPairs bool
}

type dictionary[T nn.Real] struct {
	Settings
	classes, dimensions int

	features, adjacency *nn.Tensor[T] // A row for each node of each key; a row for each key's upper triangle.
	encoder, leader     nn.Network[T]
	keys                []key[T]

	firstDistances *nn.Tensor[T] // Between the keys before any step, to show what training did.
	steps          *int

	frozen  []T           // The keys' points, if they are known and will not change.
	current nn.Network[T] // The encoder, as prepared for this step.
	anchors anchors[T]
	solvers sync.Pool
	tiles   vec.Tiles[T]
	flat    vec.Flat[T]
}

// Readout returns the dictionary readout, for [nn.NewModel].
func Readout[T nn.Real](s Settings) func(*nn.Model[T]) nn.Readout[T] {
	return func(m *nn.Model[T]) nn.Readout[T] {
		n := m.Classes * s.KeysPerClass
		d := &dictionary[T]{
			Settings: s, classes: m.Classes, dimensions: m.Widths[len(m.Widths)-1],
			features:       m.New("keys.features", nn.Undecayed, n*s.KeyNodes, m.Inputs),
			adjacency:      m.New("keys.adjacency", nn.Undecayed, n, s.KeyNodes*(s.KeyNodes-1)/2),
			encoder:        nn.NewEncoder(&m.Parameters, "keys.encoder", nn.Buffer, m.Architecture),
			firstDistances: m.New("keys.first_distances", nn.Buffer, n, n),
			steps:          &m.Steps,
			leader:         m.Encoder,
			solvers:        sync.Pool{New: func() any { return ot.NewSinkhorn[T]() }},
			tiles:          vec.TileKernels[T](vec.Active()),
			flat:           vec.FlatKernels[T](vec.Active()),
		}
		for k := range n {
			d.keys = append(d.keys, d.newKey(k))
		}
		return d
	}
}

func (d *dictionary[T]) Width() int { return len(d.keys) }

// Initialise draws each class's keys from its graphs, and repeats those only when it runs out.
func (d *dictionary[T]) Initialise(data *nn.Data[T], random *rand.Rand) {
	members := make([][]int, d.classes)
	for _, g := range random.Perm(data.Len()) {
		members[data.Classes[g]] = append(members[data.Classes[g]], g)
	}
	for k := range d.keys {
		if graphs := members[k/d.KeysPerClass]; len(graphs) > 0 {
			d.keys[k].copyGraph(data, graphs[k%d.KeysPerClass%len(graphs)], d.PadKeys, random)
		}
	}
	d.follow(0)
}

// follow moves the keys' encoder towards the model's.
func (d *dictionary[T]) follow(momentum T) {
	leaders := d.leader.Linears()
	for k, follower := range d.encoder.Linears() {
		d.flat.Mix(follower.Weight.Value.Data, leaders[k].Weight.Value.Data, momentum, 1-momentum)
	}
}

func (d *dictionary[T]) Prepare(p *nn.Pass[T]) {
	d.anchors = newAnchors(p, len(d.keys), d.KeyNodes, d.dimensions)
	if d.frozen == nil {
		d.current = d.encoder.Near(p, d.features.Value)
	}
	p.Each(len(d.keys), func(ctx context.Context, k int) error {
		if d.frozen != nil {
			d.anchors.set(p, k, d.nodesOf(k, vec.Dense(len(d.keys)*d.KeyNodes, d.dimensions, d.frozen)))
			return nil
		}
		d.anchors.set(p, k, d.keys[k].encode(ctx, d.current, p.Training))
		return d.keys[k].pass.Err()
	})
	d.anchors.finish(p)
}

// KeyPoints returns the encoded nodes of the keys of a model that has this readout, key after key.
func KeyPoints[T nn.Real](ctx context.Context, pool work.Pool, m *nn.Model[T]) ([]T, error) {
	d, p := prepared(ctx, pool, m)
	return d.anchors.points.Data, p.Err()
}

// Freeze gives a model its [KeyPoints], which are most of the work of a small prediction. It cannot then be trained.
func Freeze[T nn.Real](m *nn.Model[T], points []T) { m.Readout.(*dictionary[T]).frozen = points }

func prepared[T nn.Real](ctx context.Context, pool work.Pool, m *nn.Model[T]) (*dictionary[T], *nn.Pass[T]) {
	d, p := m.Readout.(*dictionary[T]), nn.NewPass[T]()
	p.Restart(ctx, pool.Workers, false)
	d.Prepare(p)
	return d, p
}

func (d *dictionary[T]) Forward(p *nn.Pass[T], points nn.Matrix[T], clouds []nn.Cloud[T]) (nn.Matrix[T], nn.Backward[T]) {
	return d.transport(p, points, clouds, false)
}

func (d *dictionary[T]) Finish(p *nn.Pass[T]) (loss, ratio float64) {
	if *d.steps == 0 {
		d.keyDistances(p, d.firstDistances.Value.Data)
	}
	dPoints := p.Zeros(len(d.keys)*d.KeyNodes, d.dimensions)
	if d.Beta != 0 {
		loss, ratio, dPoints = d.discriminant(p)
	}
	d.current.PrepareBackward(p)
	d.anchors.finishGradient(p)
	p.Each(len(d.keys), func(ctx context.Context, k int) error {
		d.keys[k].pass.Continue(ctx)
		own := d.nodesOf(k, dPoints)
		d.anchors.addGradient(p, k, own)
		d.keys[k].backward(own, d.nodesOf(k, d.features.Gradient), d.adjacency.Gradient.Row(k))
		return d.keys[k].pass.Err()
	})
	return loss, ratio
}

func (d *dictionary[T]) AfterStep() {
	d.follow(T(d.Momentum))
	if d.Clamp {
		clamp(d.adjacency.Value.Data)
		for node := range d.features.Value.Rows {
			clamp(d.features.Value.Row(node)[:d.Labels])
		}
	}
}

func clamp[T nn.Real](values []T) {
	for k, value := range values {
		values[k] = max(0, min(value, 1))
	}
}
