package ot

import (
	"context"
	"math"
	"slices"

	"graphmover/gocore/internal/buckets"
	"graphmover/gocore/internal/vec"
)

// greedy is the scratch space for the first basis.
type greedy[T Integer] struct {
	bias          []T // By column: minus its mean cost, or closed once it is full.
	sums, least   []T // By row.
	urgency       []int64
	byUrgency     buckets.Sort[int32]
	order, degree []int32
	links         []link
}

// closed is above every biased cost, and safe to add to a cost.
func closed[T Integer]() T { return vec.Max[T]()/2 + 1 }

// start builds the first basis: each row in turn sends its mass to the cheapest
// columns that still have room. Every edge exhausts one of its ends, which
// becomes a child of the other.
//
// Costs count relative to their column's mean, and the rows with the most to
// lose choose first. Together these save over half of the pivots on molecules.
func (s *Simplex[T]) start(ctx context.Context) error {
	s.centreColumns(ctx)
	order := s.orderRows(ctx)

	g, width, cols := &s.greedy, vec.Width[T](), s.cols
	g.links = resize(g.links, len(s.basis))
	supply, demand := s.Supply, s.Demand
	for e, turn := 0, 0; e < len(s.basis); e++ {
		if e%64 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		row := int(order[turn])
		col := s.kernels.Cheapest(s.cost[row*width:], s.rows*width, g.bias)
		flow := min(supply[row], demand[col])
		s.basis[e], s.flow[e] = cell{int32(row), int32(col)}, flow
		supply[row] -= flow
		demand[col] -= flow
		if supply[row] == 0 {
			g.links[e] = link{int32(cols + row), int32(col)}
			turn++
		} else {
			g.links[e] = link{int32(col), int32(cols + row)}
			g.bias[col] = closed[T]()
		}
	}

	s.tree.build(g.links, cols)
	s.setPotentials()
	return nil
}

// setPotentials works down from the root, along the links.
func (s *Simplex[T]) setPotentials() {
	links := s.greedy.links
	s.potential[links[len(links)-1].parent] = 0
	for _, l := range slices.Backward(links) {
		if child, parent := int(l.child), int(l.parent); child < s.cols {
			s.potential[child] = s.potential[parent] + *s.Cell(parent-s.cols, child)
		} else {
			s.potential[child] = s.potential[parent] - *s.Cell(child-s.cols, parent)
		}
	}
}

// relink lists the present basis as links to the same root, by plucking leaves.
// A node's neighbours are kept as their exclusive or, which for a leaf is its parent.
func (s *Simplex[T]) relink() {
	g, nodes := &s.greedy, s.rows+s.cols
	root := g.links[len(g.links)-1].parent
	degree, neighbours := resize(g.degree, nodes), resize(g.order, nodes)
	g.degree, g.order, g.links = degree, neighbours, g.links[:0]
	clear(degree)
	clear(neighbours)
	for _, cell := range s.basis {
		row := cell.row + int32(s.cols)
		degree[row], degree[cell.col] = degree[row]+1, degree[cell.col]+1
		neighbours[row], neighbours[cell.col] = neighbours[row]^cell.col, neighbours[cell.col]^row
	}
	for node := range int32(nodes) {
		for leaf := node; leaf != root && degree[leaf] == 1; leaf = neighbours[leaf] {
			parent := neighbours[leaf]
			g.links = append(g.links, link{leaf, parent})
			degree[leaf], degree[parent], neighbours[parent] = 0, degree[parent]-1, neighbours[parent]^leaf
		}
	}
}

func (s *Simplex[T]) centreColumns(ctx context.Context) {
	bias := vec.Grow(s.greedy.bias, s.cols)
	for k := 0; k < s.strips() && (k == 0 || ctx.Err() == nil); k++ {
		s.kernels.SumColumns(s.lanesOf(bias, k), s.Strip(k))
	}
	perRow := 1 / float64(s.rows)
	for col, sum := range bias {
		bias[col] = -T(float64(sum) * perRow)
	}
	padding := bias[s.cols : s.strips()*vec.Width[T]()]
	for col := range padding {
		padding[col] = closed[T]()
	}
	s.greedy.bias = bias
}

// orderRows sorts the rows, roughly, by how far their best column lies below their mean.
func (s *Simplex[T]) orderRows(ctx context.Context) []int32 {
	g, rows := &s.greedy, s.rows
	sums, least, urgency := resize(g.sums, rows), resize(g.least, rows), resize(g.urgency, rows)
	for row := range sums {
		sums[row], least[row] = 0, vec.Max[T]()
	}
	for k := 0; k < s.strips() && (k == 0 || ctx.Err() == nil); k++ {
		s.kernels.FoldRows(sums, least, s.Strip(k), s.lanesOf(g.bias, k))
	}
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for row := range urgency {
		u := int64(sums[row])/2 - int64(least[row])*int64(s.cols)/2
		urgency[row], low, high = u, min(low, u), max(high, u)
	}

	// A counting sort into as many buckets as rows has no branches to mispredict.
	g.byUrgency.Reset(rows)
	byUrgency, order := g.byUrgency, resize(g.order, rows)
	perBucket := float64(rows-1) / (float64(high-low) + 1)
	for row, u := range urgency {
		urgency[row] = int64(float64(high-u) * perBucket)
		byUrgency.Expect(int(urgency[row]), 1)
	}
	byUrgency.Arrange()
	for row, bucket := range urgency {
		order[byUrgency.Place(int(bucket), 1)] = int32(row)
	}
	g.sums, g.least, g.urgency, g.order = sums, least, urgency, order
	return order
}
