package wgdl

import "graphmover/gocore/nn"

// Sinkhorn solves a tile of problems at once, one to a lane. Keys fill its lanes in quads.
const quadKeys = 4

// anchors is the points of all keys, laid out so that one matrix product gives
// squared distances in the order that tiles need: by quad, then node, then key.
//
// It uses |q - k|² = (q, |q|², 1) · (-2k, 1, |k|²).
type anchors[T nn.Real] struct {
	nodes, dimensions int

	points      nn.Matrix[T] // Key after key, as the encoder gave them.
	rows        nn.Matrix[T] // (-2k, 1, |k|²). Those of keys that only fill the last quad are zero.
	cols, dCols nn.Matrix[T] // The transpose of rows, and its gradient.
	dRows       nn.Matrix[T]
}

func newAnchors[T nn.Real](p *nn.Pass[T], keys, nodes, dimensions int) anchors[T] {
	places := (keys + quadKeys - 1) / quadKeys * quadKeys * nodes
	return anchors[T]{
		nodes: nodes, dimensions: dimensions,
		points: p.Matrix(keys*nodes, dimensions), rows: p.Zeros(places, dimensions+2), dCols: p.Zeros(dimensions+2, places),
	}
}

// span returns the number of places in a quad.
func (a *anchors[T]) span() int { return a.nodes * quadKeys }

func (a *anchors[T]) place(key, node int) int {
	return key/quadKeys*a.span() + node*quadKeys + key%quadKeys
}

func (a *anchors[T]) set(p *nn.Pass[T], key int, points nn.Matrix[T]) {
	copy(a.points.Data[key*len(points.Data):], points.Data)
	for node := range a.nodes {
		point, row := points.Row(node), a.rows.Row(a.place(key, node))
		p.Scale(row[:a.dimensions], point, -2)
		row[a.dimensions], row[a.dimensions+1] = 1, p.Dot(point, point)
	}
}

func (a *anchors[T]) finish(p *nn.Pass[T])         { a.cols = p.Transposed(a.rows) }
func (a *anchors[T]) finishGradient(p *nn.Pass[T]) { a.dRows = p.Transposed(a.dCols) }

// addGradient adds to dPoints what has reached a key through its anchors.
func (a *anchors[T]) addGradient(p *nn.Pass[T], key int, dPoints nn.Matrix[T]) {
	for node := range a.nodes {
		dRow := a.dRows.Row(a.place(key, node))
		p.Mix(dPoints.Row(node), dRow, 1, -2)
		p.Mix(dPoints.Row(node), a.points.Row(key*a.nodes+node), 1, 2*dRow[a.dimensions+1])
	}
}
