package nn

import (
	"context"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// A Real is a type that a model can compute in. float64 serves checks.
type Real = vec.Real

// A Matrix is stored row by row.
type Matrix[T Real] = vec.Matrix[T]

// A Pass is one trip through a model, forward and perhaps back. It owns the
// memory of all intermediate results, and hands the same out again on the next trip.
//
// Once its context is done or a task fails, it skips all work and [Pass.Err] says why.
type Pass[T Real] struct {
	vec.Flat[T]
	Graph    Graph[T]
	Training bool // Whether a backward pass follows.
	Frozen   bool // Whether weights get no gradient, and the input gets one instead.

	ctx     context.Context
	pool    work.Pool
	err     error
	tiles   vec.Tiles[T]
	lines   vec.Lines[T]
	buffers [][]T
	used    int
}

// NewPass returns a Pass with no memory yet.
func NewPass[T Real]() *Pass[T] {
	path := vec.Active()
	return &Pass[T]{Flat: vec.FlatKernels[T](path), tiles: vec.TileKernels[T](path), lines: vec.LineKernels[T](path)}
}

// Restart begins a new trip, which invalidates every matrix of the last.
func (p *Pass[T]) Restart(ctx context.Context, workers int, training bool) {
	p.ctx, p.pool, p.Training, p.err, p.used = ctx, work.Pool{Workers: workers}, training, nil, 0
}

// Continue moves the trip to another context, as it must once the task that began it has ended.
func (p *Pass[T]) Continue(ctx context.Context) { p.ctx = ctx }

// Err returns the first failure of the trip.
func (p *Pass[T]) Err() error { return p.err }

// Each does items 0 to n-1, in parallel. The task must not allocate from the Pass.
func (p *Pass[T]) Each(n int, task work.Task) {
	if p.err == nil {
		p.err = p.pool.Do(p.ctx, n, task)
	}
}

// Matrix returns a matrix with unspecified contents.
func (p *Pass[T]) Matrix(rows, cols int) Matrix[T] {
	if p.used == len(p.buffers) {
		p.buffers = append(p.buffers, nil)
	}
	buffer := &p.buffers[p.used]
	if lanes := float64(rows) * float64(cols); lanes > float64(cap(*buffer)) {
		work.RequireMemory(1.25*lanes*float64(vec.Bytes/vec.Width[T]()), "a batch of the network")
		*buffer = vec.Grow(*buffer, rows*cols)
		clear(*buffer) // Until it is written, later checks would count it as free.
	}
	*buffer, p.used = vec.Grow(*buffer, rows*cols), p.used+1
	return vec.Dense(rows, cols, *buffer)
}

// Zeros returns a matrix of zeros.
func (p *Pass[T]) Zeros(rows, cols int) Matrix[T] {
	m := p.Matrix(rows, cols)
	clear(m.Data)
	return m
}

// Bands applies f to bands of rows, in parallel if that is worth a thread's start.
// The work is that many multiply-adds for each row.
func (p *Pass[T]) Bands(rows, work int, f func(top, bottom int)) {
	const workPerBand, leastRows = 4 << 20, 24
	band := (workPerBand/max(work, 1)/leastRows + 1) * leastRows
	if rows <= band {
		f(0, rows)
		return
	}
	p.Each((rows+band-1)/band, func(_ context.Context, k int) error {
		f(k*band, min(k*band+band, rows))
		return nil
	})
}

// Product returns a b.
func (p *Pass[T]) Product(a, b Matrix[T]) Matrix[T] {
	c := p.Matrix(a.Rows, b.Cols)
	p.Bands(c.Rows, b.Rows*b.Cols, func(top, bottom int) {
		p.tiles.Product(c.Band(top, bottom), a.Band(top, bottom), b, false, false)
	})
	return c
}

// SparseProduct is Product for an a that may have many zeros, as one-hot inputs, ReLU and its gradient give.
func (p *Pass[T]) SparseProduct(a, b Matrix[T]) Matrix[T] {
	c := p.Matrix(a.Rows, b.Cols)
	p.Bands(c.Rows, b.Rows*b.Cols, func(top, bottom int) {
		p.tiles.SparseProduct(c.Band(top, bottom), a.Band(top, bottom), b, false, make([]int32, a.Cols))
	})
	return c
}

// AddTransposedProduct adds aᵀ b to c.
func (p *Pass[T]) AddTransposedProduct(c, a, b Matrix[T]) {
	p.Bands(c.Rows, b.Rows*b.Cols, func(top, bottom int) {
		p.tiles.Product(c.Band(top, bottom), a.Block(0, a.Rows, top, bottom), b, true, true)
	})
}

// Transposed returns the transpose of m.
func (p *Pass[T]) Transposed(m Matrix[T]) Matrix[T] {
	transposed := p.Matrix(m.Cols, m.Rows)
	p.tiles.Transpose(transposed, m)
	return transposed
}
