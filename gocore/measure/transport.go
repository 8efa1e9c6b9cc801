package measure

import (
	"context"
	"slices"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/ot"
	"graphmover/gocore/wl"
)

// A Ground poses the transport problem between two classes, on one thread.
// The problem's columns are the points of the class that is the row of the pair,
// so that whatever is prepared for them serves many pairs.
type Ground interface {
	Pose(ctx context.Context, row, col int) (ot.Problem, error)
	// Order compares the two classes' keys.
	Order(row, col int) int
}

// A Transport is the comparer of any measure that solves one problem for each pair.
type Transport struct {
	Ground
	Solve ot.Solver

	transposed []float64
}

// Compare implements [graphmover/gocore/pairwise.Comparer].
func (t *Transport) Compare(ctx context.Context, row, col int) (float64, error) {
	problem, err := t.Pose(ctx, row, col)
	if err != nil {
		return 0, err
	}
	if t.Order(row, col) > 0 { // Rounding must not depend on which class came first.
		t.transposed = Transpose(t.transposed, problem.Cost, problem.Rows, problem.Cols)
		problem = ot.Problem{Rows: problem.Cols, Cols: problem.Rows, A: problem.B, B: problem.A, Cost: t.transposed}
	}
	return t.Solve(ctx, problem)
}

// TransportBytes bounds the memory of a Transport and its Ground.
func TransportBytes(method ot.Method, rows, cols int) float64 {
	return method.Bytes(rows, cols) + 16*float64(rows+1)*float64(cols+1)
}

var tiles = vec.TileKernels[float64](vec.Active())

// Transpose returns the transpose of a matrix, reusing dst.
func Transpose(dst, src []float64, rows, cols int) []float64 {
	dst = vec.Grow(dst, rows*cols)
	tiles.Transpose(vec.Dense(cols, rows, dst), vec.Dense(rows, cols, src))
	return dst
}

// Zeros returns a matrix of zeros with spare capacity, reusing one that it returned before.
func Zeros(matrix []float64, rows, cols int) []float64 {
	matrix = vec.Grow(matrix, rows*cols)
	clear(matrix)
	return matrix
}

// Points returns the number of points in a class's cloud. A graph with no nodes is one, at the origin.
func (g *Graphs) Points(class int) int { return max(g.Key(class).Size, 1) }

// FeatureCosts adds the distances between nodes' features to ground costs.
type FeatureCosts struct {
	X, Y *Graphs
	Add  vec.GapAdder

	row     int // The class of X that columns holds, plus one.
	columns []float64
}

// AddTo adds factor times the distances to a matrix from [Zeros], whose columns are the nodes of class row of X.
func (f *FeatureCosts) AddTo(ctx context.Context, costs []float64, row, col int, factor float64) error {
	n, d := f.X.Points(row), max(f.X.Dimensions(), f.Y.Dimensions())
	if d == 0 {
		return nil
	}
	if f.row != row+1 {
		length := vec.Padded[float64](n)
		f.row, f.columns = row+1, Zeros(f.columns, d, length)
		first, end := f.X.Class(row)
		for k, value := range f.X.Features[first*d : end*d] {
			f.columns[k%d*length+k/d] = value
		}
	}
	first, end := f.Y.Class(col)
	points := f.Y.Features[first*d : end*d]
	if first == end {
		points = make([]float64, d)
	}
	for point := range slices.Chunk(points, d) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		f.Add(costs[:n], point, f.columns, factor)
		costs = costs[n:]
	}
	return nil
}

// AddMismatches adds a cost to each cell of a matrix whose row and column have different colours.
// No colours stand for a graph with no nodes, whose one point differs from all.
func AddMismatches[C int32 | wl.Hash](costs []float64, rows, cols []C, cost float64) {
	if len(rows)+len(cols) == 0 {
		return
	}
	for k := range costs {
		costs[k] += cost
	}
	for i, rowColour := range rows {
		for j, colColour := range cols {
			if rowColour == colColour {
				costs[i*len(cols)+j] -= cost
			}
		}
	}
}
