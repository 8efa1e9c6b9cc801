package ot

//lint:file-ignore U1000 staticcheck does not see calls through a generic interface.

import "graphmover/gocore/internal/vec"

// A tree is the shape of a basis: a spanning tree whose nodes are the columns,
// then the rows, and whose edges are numbered.
type tree[T Integer] interface {
	// build makes edge e join links[e].child to its parent. Children come before their parents.
	build(links []link, cols int)

	// path returns, as bit sets, the edges that the path from a row's node to a
	// column's node crosses from row to column, and those it crosses the other way.
	path(row, col int) (out, back []uint64)

	// exchange makes edge e, which the path from row to col crosses outwards, join
	// those two nodes instead. The potentials on col's side of e rise by delta
	// relative to the others, and the potential of the root stays as it is.
	exchange(e, row, col int, potential []T, delta T)
}

type link struct{ child, parent int32 }

// A tour is a tree stored as a walk round it, which passes each node once and
// each edge twice: out from its row to its column, and back. Only the time of
// each such event is kept, on a clock that wraps like an S.
//
// The edges between two nodes are those passed exactly once between their
// times, and a side of an edge is the nodes between its two times. So a pivot
// follows no pointers: it is a few comparisons over whole arrays.
type tour[T Integer, S vec.Time] struct {
	kernels vec.Clock[T, S]

	times           []S // The next three, end to end.
	node, out, back []S
	root            int

	onlyOut, onlyBack []uint64 // Scratch space of path.
}

// maxShortTour is the most nodes whose tour fits on an int16 clock.
const maxShortTour = 1 << 16 / vec.Tick / 3

func newTour[T Integer, S vec.Time]() *tour[T, S] {
	return &tour[T, S]{kernels: vec.ClockKernels[T, S](vec.Active())}
}

func (t *tour[T, S]) build(links []link, cols int) {
	edges, nodes := len(links), len(links)+1
	t.times = vec.Grow(t.times, nodes+2*edges)
	node, out, back := t.times[:nodes], t.times[nodes:][:edges], t.times[nodes+edges:][:edges]
	t.node, t.out, t.back = node, out, back
	t.onlyOut, t.onlyBack = resize(t.onlyOut, (edges+63)/64), resize(t.onlyBack, (edges+63)/64)

	// Upwards, find when the walk goes down and up each edge, counted from its
	// parent's time. Meanwhile node holds the time spent so far below each node.
	clear(node)
	for e, l := range links {
		out[e], back[e] = node[l.parent]+vec.Tick, node[l.parent]+node[l.child]+3*vec.Tick
		node[l.parent] = back[e]
	}
	t.root = int(links[edges-1].parent)
	for e := edges - 1; e >= 0; e-- {
		l := links[e]
		down, up := node[l.parent]+out[e], node[l.parent]+back[e]
		node[l.child] = down + vec.Tick
		if int(l.child) >= cols {
			down, up = up, down
		}
		out[e], back[e] = down, up
	}
}

// since returns the origin from which a time is the least S.
func since[S vec.Time](time S) S { return time - vec.Min[S]() }

func (t *tour[T, S]) path(row, col int) (out, back []uint64) {
	origin := since(t.node[row])
	t.kernels.Straddle(t.onlyOut, t.onlyBack, t.out, t.back, origin, t.node[col]-origin)
	last, valid := len(t.onlyOut)-1, ^uint64(0)>>(uint(-len(t.out))%64)
	t.onlyOut[last] &= valid
	t.onlyBack[last] &= valid
	return t.onlyOut, t.onlyBack
}

func (t *tour[T, S]) exchange(e, row, col int, potential []T, delta T) {
	from, to := t.out[e], t.back[e]
	if t.node[t.root]-since(from) < to-since(from) {
		from, to, delta = to, from, -delta
	}
	t.kernels.AddInside(potential, t.node, since(from), to-since(from), delta)

	// The walk  row A out B col C back D  becomes  out col C B back row A D.
	origin, first := since(t.node[row]), vec.Min[S]()
	out, mid, back := t.out[e]-origin, t.node[col]-origin, t.back[e]-origin
	t.kernels.Displace(t.times, origin, out, back-out+vec.Tick, mid, first+back-mid-out, back, first+vec.Tick-mid)
	t.out[e], t.back[e] = origin+first, origin+first+back-out
}
