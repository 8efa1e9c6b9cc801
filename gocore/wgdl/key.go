package wgdl

import (
	"context"
	"math/rand/v2"

	"graphmover/gocore/nn"
)

// A key is one graph of the dictionary: views of its part of the tensors, and a Pass of its own.
type key[T nn.Real] struct {
	features nn.Matrix[T]
	triangle []T

	pass            *nn.Pass[T]
	matrix, dMatrix nn.Matrix[T] // Adjacency + identity, in full.
	back            nn.Backward[T]
}

func (d *dictionary[T]) newKey(k int) key[T] {
	return key[T]{features: d.nodesOf(k, d.features.Value), triangle: d.adjacency.Value.Row(k), pass: nn.NewPass[T]()}
}

// nodesOf returns key k's rows of a matrix with a row for each node of each key.
func (d *dictionary[T]) nodesOf(k int, m nn.Matrix[T]) nn.Matrix[T] {
	return m.Band(k*d.KeyNodes, (k+1)*d.KeyNodes)
}

// edge returns the place in the upper triangle, taken row by row, of nodes i < j.
func (k *key[T]) edge(i, j int) int { return i*(2*k.features.Rows-i-1)/2 + j - i - 1 }

// copyGraph starts the key as a graph. One that is too large gives the nodes
// nearest a random one, and one that is too small is repeated unless pad is set.
func (k *key[T]) copyGraph(data *nn.Data[T], g int, pad bool, random *rand.Rand) {
	first, end := data.Nodes(g)
	for filled, size := 0, k.features.Rows; filled < size && first < end && (filled == 0 || !pad); {
		nodes := breadthFirst(data, first, end, first+random.IntN(end-first), size-filled)
		place := make(map[int]int, len(nodes))
		for i, v := range nodes {
			place[v] = filled + i
			data.Input(k.features.Row(filled+i), v)
		}
		for _, v := range nodes {
			for _, u := range data.Successors(v) {
				if j, ok := place[int(u)]; ok && j != place[v] {
					k.triangle[k.edge(min(place[v], j), max(place[v], j))] = 1
				}
			}
		}
		filled += len(nodes)
	}
}

// breadthFirst lists up to limit of the nodes from first to end, going on to other components as needed.
func breadthFirst[T nn.Real](data *nn.Data[T], first, end, root, limit int) (order []int) {
	seen := make([]bool, end-first)
	visit := func(v int) {
		if !seen[v-first] && len(order) < limit {
			seen[v-first], order = true, append(order, v)
		}
	}
	next := 0
	for offset := range end - first {
		for visit(first + (root-first+offset)%(end-first)); next < len(order); next++ {
			for _, u := range data.Successors(order[next]) {
				visit(int(u))
			}
		}
	}
	return order
}

func (k *key[T]) encode(ctx context.Context, encoder nn.Network[T], training bool) (points nn.Matrix[T]) {
	p, n := k.pass, k.features.Rows
	p.Restart(ctx, 1, training)
	p.Graph, p.Frozen = k, true
	k.matrix, k.dMatrix = p.Matrix(n, n), p.Zeros(n, n)
	for i := range n {
		k.matrix.Data[i*n+i] = 1
		for j := i + 1; j < n; j++ {
			weight := k.triangle[k.edge(i, j)]
			k.matrix.Data[i*n+j], k.matrix.Data[j*n+i] = weight, weight
		}
	}
	points, k.back = encoder.Forward(p, k.features)
	return points
}

// Aggregate implements [nn.Graph].
func (k *key[T]) Aggregate(p *nn.Pass[T], _ int, scale T, x nn.Matrix[T]) (nn.Matrix[T], nn.Backward[T]) {
	scaled := p.Matrix(x.Rows, x.Rows)
	p.Scale(scaled.Data, k.matrix.Data, scale)
	return p.Product(scaled, x), func(dy nn.Matrix[T]) nn.Matrix[T] {
		p.Mix(k.dMatrix.Data, p.Product(dy, p.Transposed(x)).Data, 1, scale)
		return p.Product(scaled, dy)
	}
}

func (k *key[T]) backward(dPoints, dFeatures nn.Matrix[T], dTriangle []T) {
	k.pass.Mix(dFeatures.Data, k.back(dPoints).Data, 1, 1)
	n := k.features.Rows
	for i := range n {
		for j := i + 1; j < n; j++ {
			dTriangle[k.edge(i, j)] += k.dMatrix.Data[i*n+j] + k.dMatrix.Data[j*n+i]
		}
	}
}
