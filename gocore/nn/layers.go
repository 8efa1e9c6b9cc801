package nn

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Backward turns the gradient of a result into that of its input, and adds to
// the gradients of the parameters on the way. It may overwrite its argument.
type Backward[T Real] func(dy Matrix[T]) (dx Matrix[T])

// A Layer is one step of a network. It may overwrite its input.
type Layer[T Real] interface {
	Forward(p *Pass[T], x Matrix[T]) (y Matrix[T], back Backward[T])
}

// A Network is layers in sequence.
type Network[T Real] []Layer[T]

// Forward applies the layers in turn. Going back, it stops at a layer that returns no gradient.
func (n Network[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	backs := make([]Backward[T], len(n))
	for k, layer := range n {
		x, backs[k] = layer.Forward(p, x)
	}
	return x, func(dy Matrix[T]) Matrix[T] {
		for k := len(backs) - 1; k >= 0 && dy.Data != nil; k-- {
			dy = backs[k](dy)
		}
		return dy
	}
}

// Linears returns the layers that have weights.
func (n Network[T]) Linears() (linears []*Linear[T]) {
	for _, layer := range n {
		if linear, ok := layer.(*Linear[T]); ok {
			linears = append(linears, linear)
		}
	}
	return linears
}

func (n Network[T]) initialise(random *rand.Rand) {
	for _, linear := range n.Linears() {
		glorot(linear.Weight.Value, random)
	}
}

// PrepareBackward must follow every change of the weights, before any backward pass.
// What it prepares lives as long as p's trip.
func (n Network[T]) PrepareBackward(p *Pass[T]) {
	for _, linear := range n.Linears() {
		linear.transposed = p.Transposed(linear.Weight.Value)
	}
}

// A Linear layer computes x Weight + Bias.
type Linear[T Real] struct {
	Weight, Bias *Tensor[T] // Bias may be nil.

	first      bool // Whether nothing below it learns, unless the Pass is frozen.
	transposed Matrix[T]
}

// Forward implements [Layer].
func (l *Linear[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	y := p.SparseProduct(x, l.Weight.Value)
	for i := 0; l.Bias != nil && i < y.Rows; i++ {
		p.Mix(y.Row(i), l.Bias.Value.Data, 1, 1)
	}
	return y, func(dy Matrix[T]) Matrix[T] {
		if !p.Frozen {
			p.AddTransposedProduct(l.Weight.Gradient, x, dy)
			for i := 0; l.Bias != nil && i < y.Rows; i++ {
				p.Mix(l.Bias.Gradient.Data, dy.Row(i), 1, 1)
			}
			if l.first {
				return Matrix[T]{}
			}
		}
		return p.SparseProduct(dy, l.transposed)
	}
}

// A rectifier multiplies what is negative by its slope.
type rectifier[T Real] struct{ slope T }

// Forward implements [Layer].
func (r rectifier[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	p.Rectify(x.Data, x.Data, x.Data, r.slope)
	return x, func(dy Matrix[T]) Matrix[T] {
		p.Rectify(dy.Data, dy.Data, x.Data, r.slope)
		return dy
	}
}

// A Graph says which rows are neighbours.
type Graph[T Real] interface {
	// Aggregate multiplies by scale * (adjacency + identity), for the layer at a depth from 0.
	Aggregate(p *Pass[T], depth int, scale T, x Matrix[T]) (Matrix[T], Backward[T])
}

type aggregation[T Real] struct {
	depth int
	scale T
}

// Forward implements [Layer].
func (a aggregation[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	return p.Graph.Aggregate(p, a.depth, a.scale, x)
}

// A bounder maps each row x to x / sqrt(1 + |x|²), which lies inside the unit ball.
type bounder[T Real] struct{}

// Forward implements [Layer].
func (bounder[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	y, factors := p.Matrix(x.Rows, x.Cols), p.Matrix(1, x.Rows).Data
	for i := range factors {
		factors[i] = T(1 / math.Sqrt(1+float64(p.Dot(x.Row(i), x.Row(i)))))
		p.Scale(y.Row(i), x.Row(i), factors[i])
	}
	return y, func(dy Matrix[T]) Matrix[T] {
		for i, factor := range factors {
			p.Mix(dy.Row(i), y.Row(i), factor, -factor*p.Dot(dy.Row(i), y.Row(i)))
		}
		return dy
	}
}

// A standardiser gives each column mean 0 and variance 1: over the batch in
// training, and otherwise by the statistics that [Model.calibrate] has stored.
type standardiser[T Real] struct {
	mean, variance *Tensor[T]
	centres        bool
}

// centre subtracts each row's mean, if the layer does that. It is its own backward pass.
func (s standardiser[T]) centre(rows []T) {
	for row := range slices.Chunk(rows, s.mean.Value.Cols) {
		var sum T
		for j := 0; s.centres && j < len(row); j++ {
			sum += row[j]
		}
		for j := range row {
			row[j] -= sum / T(len(row))
		}
	}
}

// Forward implements [Layer].
func (s standardiser[T]) Forward(p *Pass[T], x Matrix[T]) (Matrix[T], Backward[T]) {
	const epsilon = 1e-8
	y := p.Matrix(x.Rows, x.Cols)
	copy(y.Data, x.Data)
	s.centre(y.Data)
	mean, variance := s.mean.Value.Data, s.variance.Value.Data
	if p.Training {
		mean = columnMeans(p, y, Matrix[T]{})
	}
	for row := range slices.Chunk(y.Data, y.Cols) {
		p.Mix(row, mean, 1, -1)
	}
	if p.Training {
		variance = columnMeans(p, y, y)
	}
	overDeviation := p.Matrix(1, x.Cols).Data
	for j := range overDeviation {
		overDeviation[j] = T(1 / math.Sqrt(float64(variance[j])+epsilon))
	}
	for row := range slices.Chunk(y.Data, y.Cols) {
		p.Multiply(row, row, overDeviation, 1)
	}
	return y, func(dy Matrix[T]) Matrix[T] {
		shift, stretch := columnMeans(p, dy, Matrix[T]{}), columnMeans(p, dy, y)
		for i := range dy.Rows {
			for j, gradient := range dy.Row(i) {
				dy.Row(i)[j] = (gradient - shift[j] - y.Row(i)[j]*stretch[j]) * overDeviation[j]
			}
		}
		s.centre(dy.Data)
		return dy
	}
}

// columnMeans returns the means of x, times y element by element unless y is empty.
func columnMeans[T Real](p *Pass[T], x, y Matrix[T]) []T {
	sums := p.Zeros(1, x.Cols).Data
	for i := range x.Rows {
		if y.Data == nil {
			p.Mix(sums, x.Row(i), 1, 1)
		} else {
			p.AddProducts(sums, x.Row(i), y.Row(i))
		}
	}
	p.Scale(sums, sums, 1/T(x.Rows))
	return sums
}
