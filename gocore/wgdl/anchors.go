package wgdl

import (
	"graphmover/gocore/internal/vec"
	"graphmover/gocore/nn"
)

// anchors is the points of all keys, laid out so that a matrix product gives the
// squared distances in Sinkhorn's order. That solves for a bundle of keys at once,
// one to each lane of a quarter vector, so places go by bundle, then node, then key.
//
// It uses |q - k|² = (q, 1, |q|²) · (-2k, |k|², 1).
type anchors[T nn.Real] struct {
	nodes, dimensions int
	bundles, span     int // A bundle spans whole vectors; spare places repeat its last node.
	weights           []T // By place in a bundle.

	points      nn.Matrix[T] // Key after key, as the encoder gave them.
	rows        nn.Matrix[T] // (-2k, |k|², 1). Those of keys that only fill the last bundle are zero.
	cols, dCols nn.Matrix[T] // The transpose of rows, and its gradient, less the constant.
	dRows       nn.Matrix[T]
}

func newAnchors[T nn.Real](p *nn.Pass[T], keys, nodes, dimensions int) anchors[T] {
	lanes := vec.Quarter[T]()
	a := anchors[T]{
		nodes: nodes, dimensions: dimensions,
		bundles: (keys + lanes - 1) / lanes, span: vec.Padded[T](nodes * lanes),
	}
	a.points, a.weights = p.Matrix(keys*nodes, dimensions), p.Zeros(1, a.span).Data
	a.rows, a.dCols = p.Zeros(a.bundles*a.span, dimensions+2), p.Zeros(dimensions+1, a.bundles*a.span)
	for place := range nodes * lanes {
		a.weights[place] = 1 / T(nodes)
	}
	return a
}

func (a *anchors[T]) place(key, node int) int {
	lanes := vec.Quarter[T]()
	return key/lanes*a.span + node*lanes + key%lanes
}

func (a *anchors[T]) set(p *nn.Pass[T], key int, points nn.Matrix[T]) {
	copy(a.points.Data[key*len(points.Data):], points.Data)
	for node := range a.span / vec.Quarter[T]() {
		point, row := points.Row(min(node, a.nodes-1)), a.rows.Row(a.place(key, node))
		p.Scale(row[:a.dimensions], point, -2)
		row[a.dimensions], row[a.dimensions+1] = p.Dot(point, point), 1
	}
}

func (a *anchors[T]) finish(p *nn.Pass[T])         { a.cols = p.Transposed(a.rows) }
func (a *anchors[T]) finishGradient(p *nn.Pass[T]) { a.dRows = p.Transposed(a.dCols) }

// addGradient adds to dPoints what has reached a key through its anchors.
func (a *anchors[T]) addGradient(p *nn.Pass[T], key int, dPoints nn.Matrix[T]) {
	for node := range a.nodes {
		dRow := a.dRows.Row(a.place(key, node))
		p.Mix(dPoints.Row(node), dRow, 1, -2)
		p.Mix(dPoints.Row(node), a.points.Row(key*a.nodes+node), 1, 2*dRow[a.dimensions])
	}
}
