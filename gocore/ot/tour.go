package ot

import "graphmover/gocore/internal/vec"

// A tour stores a spanning tree as a walk round it, which passes each node once
// and each edge twice: out from its row to its column, and back. Only the time
// of each such event is kept, on a clock that wraps like a T.
//
// The edges between two nodes are those passed exactly once between their
// times, and a side of an edge is the nodes between its two times. So a pivot
// follows no pointers: it is a few comparisons over whole arrays.
type tour[T Integer] struct {
	kernels *vec.Transport[T]

	times           []T // The next three, end to end.
	node, out, back []T
	anchor          int // The node whose potential never changes.

	onlyOut, onlyBack []uint64 // Scratch space of path.
	links             []link   // Scratch space for building.
	spans             []int32
}

// A link hangs a subtree from a node, delay events after that node's own.
type link struct{ child, parent, delay int32 }

func tourLength(nodes int) int { return nodes + 2*(nodes-1) }

// reset starts a tree with no edges yet.
func (t *tour[T]) reset(nodes int) {
	edges := nodes - 1
	t.times = vec.Grow(t.times, tourLength(nodes))
	t.node, t.out, t.back = t.times[:nodes], t.times[nodes:nodes+edges], t.times[nodes+edges:]
	t.onlyOut, t.onlyBack = resize(t.onlyOut, (edges+63)/64), resize(t.onlyBack, (edges+63)/64)
	t.links, t.spans = resize(t.links, edges), resize(t.spans, nodes)
	clear(t.spans)
}

// attach makes edge e hang a finished subtree from parent.
func (t *tour[T]) attach(e, child, parent int) {
	t.links[e] = link{int32(child), int32(parent), t.spans[parent]}
	t.spans[parent] += t.spans[child] + 3
}

// number gives every event its time once all edges are attached. Nodes below cols are columns.
func (t *tour[T]) number(cols int) {
	t.anchor = int(t.links[len(t.links)-1].parent)
	t.node[t.anchor] = 0
	for e := len(t.links) - 1; e >= 0; e-- {
		l := t.links[e]
		down := t.node[l.parent] + 1 + T(l.delay)
		up := down + 2 + T(t.spans[l.child])
		t.node[l.child] = down + 1
		if int(l.child) >= cols {
			down, up = up, down
		}
		t.out[e], t.back[e] = down, up
	}
}

// since returns the origin that makes the time of a node the least T.
func (t *tour[T]) since(node int) T { return t.node[node] - vec.Min[T]() }

// path returns, as bit sets, the edges that the path from a row's node to a
// column's node crosses from row to column, and those it crosses the other way.
func (t *tour[T]) path(row, col int) (out, back []uint64) {
	origin := t.since(row)
	t.kernels.Straddle(t.onlyOut, t.onlyBack, t.out, t.back, origin, t.node[col]-origin)
	last, valid := len(t.onlyOut)-1, ^uint64(0)>>(uint(-len(t.out))%64)
	t.onlyOut[last] &= valid
	t.onlyBack[last] &= valid
	return t.onlyOut, t.onlyBack
}

// exchange makes edge e, which the path from row to col crosses outwards, join
// those two nodes instead. The potentials on col's side of e rise by delta
// relative to the others.
func (t *tour[T]) exchange(e, row, col int, potential []T, delta T) {
	from, to := t.out[e], t.back[e]
	if t.node[t.anchor]-from-vec.Min[T]() < to-from-vec.Min[T]() {
		from, to, delta = to, from, -delta
	}
	t.kernels.AddInside(potential, t.node, from-vec.Min[T](), to-from-vec.Min[T](), delta)

	// The walk  row A out B col C back D  becomes  out col C B back row A D.
	origin, first := t.since(row), vec.Min[T]()
	out, mid, back := t.out[e]-origin, t.node[col]-origin, t.back[e]-origin
	moveA, moveB, moveC := back-out+1, first+back-mid-out, first+1-mid
	t.kernels.Displace(t.times, origin, out, moveA-moveB, mid, moveB-moveC, back, moveC)
	t.out[e], t.back[e] = origin+first, origin+first+back-out
}
