package wl

import (
	"cmp"
	"context"
	"slices"

	"graphmover/gocore/graph"
)

// CanonicalOrder returns the nodes of a graph, from 0, in an order that depends
// only on its structure and their colours. names holds the hashes of the batch's names.
//
// It splits the nodes into cells until no cell tells the nodes of another apart,
// singles out one node of a cell, and goes on until each has its own. That is
// canonical unless the graph has nodes that are not symmetric although
// refinement cannot tell them apart, as a triangle beside a square has.
func CanonicalOrder(ctx context.Context, batch *graph.Batch, g int, colours, names []Hash) []int32 {
	p := newPartition(colours)
	links := linksOf(batch, g, names)
	for cell := int32(0); int(cell) < len(colours) && ctx.Err() == nil; {
		switch last := p.end[cell] - 1; {
		case len(p.queue) > 0:
			p.splitBy(links)
		case last > cell:
			p.end[cell] = last
			p.open(last, last+1, true)
		default:
			cell++
		}
	}
	return p.order
}

// A link is one end of an arc, weighted by a hash of its label and direction.
type link struct {
	node   int32
	weight uint64
}

func linksOf(batch *graph.Batch, g int, names []Hash) [][]link {
	first, end := batch.Nodes(g)
	links, plain := make([][]link, end-first), Hash{}.With(0)
	for v := range links {
		links[v] = make([]link, 0, 2*len(batch.Successors(first+v)))
	}
	for v := range links {
		labels := batch.ArcLabels(first + v)
		for arc, head := range batch.Successors(first + v) {
			u, hash := int(head)-first, plain
			if labels != nil {
				hash = names[labels[arc]]
			}
			links[v] = append(links[v], link{int32(u), hash.Lo})
			links[u] = append(links[u], link{int32(v), hash.Hi})
		}
	}
	return links
}

// A partition cuts an order of the nodes into cells, each named by its first place.
type partition struct {
	order         []int32
	place, cellOf []int32 // By node.
	end           []int32 // By cell.
	queue         []int32 // The cells that may yet split others.
	queued        []bool  // By cell.

	weight  []uint64 // By node, and 0 unless it is touched.
	touched []int32
}

func newPartition(colours []Hash) *partition {
	n := len(colours)
	p := &partition{
		order: make([]int32, n), place: make([]int32, n), cellOf: make([]int32, n),
		end: make([]int32, n), queued: make([]bool, n), weight: make([]uint64, n),
	}
	for v := range p.order {
		p.order[v] = int32(v)
	}
	slices.SortFunc(p.order, func(a, b int32) int { return colours[a].Compare(colours[b]) })
	start := int32(0)
	for k, v := range p.order {
		if p.place[v] = int32(k); k+1 == n || colours[v] != colours[p.order[k+1]] {
			p.open(start, int32(k+1), true)
			start = int32(k + 1)
		}
	}
	return p
}

// open makes a cell of a range of places.
func (p *partition) open(cell, end int32, enqueue bool) {
	p.end[cell] = end
	for _, v := range p.order[cell:end] {
		p.cellOf[v] = cell
	}
	if enqueue {
		p.enqueue(cell)
	}
}

func (p *partition) enqueue(cell int32) {
	if !p.queued[cell] {
		p.queue, p.queued[cell] = append(p.queue, cell), true
	}
}

// splitBy splits every cell by how its nodes are linked to the next cell of the queue.
func (p *partition) splitBy(links [][]link) {
	splitter := p.queue[0]
	p.queue, p.queued[splitter], p.touched = p.queue[1:], false, p.touched[:0]
	for _, v := range p.order[splitter:p.end[splitter]] {
		for _, l := range links[v] {
			if cell := p.cellOf[l.node]; p.end[cell] == cell+1 {
				continue
			} else if p.weight[l.node] == 0 {
				p.touched = append(p.touched, l.node)
			}
			p.weight[l.node] += l.weight
		}
	}
	slices.SortFunc(p.touched, func(a, b int32) int {
		if p.cellOf[a] != p.cellOf[b] {
			return int(p.cellOf[a] - p.cellOf[b])
		}
		return cmp.Compare(p.weight[a], p.weight[b])
	})
	for rest := p.touched; len(rest) > 0; {
		n := 1
		for n < len(rest) && p.cellOf[rest[n]] == p.cellOf[rest[0]] {
			n++
		}
		p.split(rest[:n])
		rest = rest[n:]
	}
	for _, v := range p.touched {
		p.weight[v] = 0
	}
}

// split moves some nodes of a cell to its end, as a new cell for each weight. The others
// keep the cell's name, so the work is in proportion to those that move.
func (p *partition) split(nodes []int32) {
	cell := p.cellOf[nodes[0]]
	end := p.end[cell]
	start := end - int32(len(nodes))
	for k, v := range nodes {
		to := start + int32(k)
		other := p.order[to]
		p.order[p.place[v]], p.place[other] = other, p.place[v]
		p.order[to], p.place[v] = v, to
	}
	p.end[cell] = start
	for from, k := start, start; k < end; k++ {
		if k+1 == end || p.weight[p.order[k]] != p.weight[p.order[k+1]] {
			p.open(from, k+1, false)
			from = k + 1
		}
	}

	// Hopcroft's rule: if the whole cell has done its splitting, its largest part can do no more.
	spared := cell
	for part := cell; part < end && !p.queued[cell]; part = p.end[part] {
		if p.end[part]-part > p.end[spared]-spared {
			spared = part
		}
	}
	for part := cell; part < end; part = p.end[part] {
		if part != spared {
			p.enqueue(part)
		}
	}
}
