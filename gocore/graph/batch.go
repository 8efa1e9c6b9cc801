// Package graph holds a validated batch of labelled graphs.
package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"graphmover/gocore/internal/buckets"
)

// MaxNodes is the most nodes that one graph may have.
const MaxNodes = 1_000_000

// Lists describes graphs by their edge lists, one graph after another.
type Lists struct {
	Nodes    []int32 // The number of nodes of each graph.
	Edges    []int32 // The number of edges of each graph.
	Directed []bool  // Whether each graph is directed; empty if none is.

	// Ends holds the two nodes of each edge, numbered from 0 within their graph.
	// An edge is listed once, in one direction unless its graph is directed.
	Ends []int32

	// Names are the distinct labels. Labels with equal names are equal in every batch.
	Names      []string
	NodeLabels []int32 // An index into Names for each node; if empty, degrees are the labels.
	EdgeLabels []int32 // An index into Names for each edge, or empty.
}

// A Batch is graphs in compressed sparse row form, their nodes numbered through
// the whole batch. An undirected edge is two arcs, and a self-loop is one.
type Batch struct {
	Names      []string
	NodeLabels []int32 // An index into Names for each node.

	firstNode []int32
	firstArc  []int32
	heads     []int32
	arcLabels []int32
}

// Arrays points to all of the batch but its Names, for a caller that keeps it in its own memory.
func (b *Batch) Arrays() []*[]int32 {
	return []*[]int32{&b.NodeLabels, &b.firstNode, &b.firstArc, &b.heads, &b.arcLabels}
}

// Len returns the number of graphs.
func (b *Batch) Len() int { return len(b.firstNode) - 1 }

// Nodes returns the range of node numbers of graph g.
func (b *Batch) Nodes(g int) (first, end int) { return int(b.firstNode[g]), int(b.firstNode[g+1]) }

// GraphOf returns the graph that node v belongs to.
func (b *Batch) GraphOf(v int) int {
	next, _ := slices.BinarySearch(b.firstNode, int32(v+1))
	return next - 1
}

// Successors returns the nodes that the arcs from v lead to.
func (b *Batch) Successors(v int) []int32 { return b.heads[b.firstArc[v]:b.firstArc[v+1]] }

// ArcLabels returns the labels of the arcs from v, or nil if edges have none.
func (b *Batch) ArcLabels(v int) []int32 {
	if b.arcLabels == nil {
		return nil
	}
	return b.arcLabels[b.firstArc[v]:b.firstArc[v+1]]
}

// Hops sets hops[v-first] to the length of the shortest path from a node to each
// node v of its graph, or to -1. The graph's nodes start at first; queue is scratch space.
func (b *Batch) Hops(hops, queue []int32, first, from int) {
	for v := range hops {
		hops[v] = -1
	}
	hops[from-first], queue = 0, append(queue[:0], int32(from))
	for next := 0; next < len(queue); next++ {
		for _, u := range b.Successors(int(queue[next])) {
			if hops[int(u)-first] < 0 {
				hops[int(u)-first], queue = hops[int(queue[next])-first]+1, append(queue, u)
			}
		}
	}
}

// NewBatch validates the lists and arranges them as a Batch.
func NewBatch(lists Lists) (*Batch, error) {
	nodes, err := lists.validate()
	if err != nil {
		return nil, err
	}
	b := &Batch{Names: lists.Names, NodeLabels: lists.NodeLabels, firstNode: []int32{0}}
	for g, n := range lists.Nodes {
		b.firstNode = append(b.firstNode, b.firstNode[g]+n)
	}

	var byTail buckets.Sort[int32]
	byTail.Reset(nodes)
	lists.eachArc(func(tail, _ int32, _ int) { byTail.Expect(int(tail), 1) })
	b.firstArc, b.heads = byTail.Starts(), make([]int32, byTail.Arrange())
	if len(lists.EdgeLabels) > 0 {
		b.arcLabels = make([]int32, len(b.heads))
	}
	lists.eachArc(func(tail, head int32, edge int) {
		arc := byTail.Place(int(tail), 1)
		b.heads[arc] = head
		if b.arcLabels != nil {
			b.arcLabels[arc] = lists.EdgeLabels[edge]
		}
	})

	if len(b.NodeLabels) == 0 {
		b.labelByDegree(nodes)
	}
	return b, nil
}

func (b *Batch) labelByDegree(nodes int) {
	b.Names, b.NodeLabels = slices.Clip(b.Names), make([]int32, nodes)
	zero := len(b.Names)
	for v := range nodes {
		degree := len(b.Successors(v))
		for len(b.Names) <= zero+degree {
			b.Names = append(b.Names, strconv.Itoa(len(b.Names)-zero))
		}
		b.NodeLabels[v] = int32(zero + degree)
	}
}

func (l Lists) eachArc(visit func(tail, head int32, edge int)) {
	first, edge := int32(0), 0
	for g, edges := range l.Edges {
		directed := len(l.Directed) > 0 && l.Directed[g]
		for end := edge + int(edges); edge < end; edge++ {
			u, v := first+l.Ends[2*edge], first+l.Ends[2*edge+1]
			visit(u, v, edge)
			if !directed && u != v {
				visit(v, u, edge)
			}
		}
		first += l.Nodes[g]
	}
}

// validate returns the total number of nodes.
func (l Lists) validate() (nodes int, err error) {
	if len(l.Edges) != len(l.Nodes) || len(l.Directed) > 0 && len(l.Directed) != len(l.Nodes) {
		return 0, errors.New("the lists describe different numbers of graphs")
	}
	ends := l.Ends
	for g, n := range l.Nodes {
		if n < 0 || n > MaxNodes {
			return 0, fmt.Errorf("graph %d has %d nodes; the limit is %d", g, n, MaxNodes)
		}
		count := 2 * int(l.Edges[g])
		if count < 0 || count > len(ends) {
			return 0, fmt.Errorf("graph %d: its %d edges are not all listed", g, l.Edges[g])
		}
		if bad := indexOutside(ends[:count], int(n)); bad >= 0 {
			return 0, fmt.Errorf("graph %d: an edge ends at node %d, but there are %d nodes", g, ends[bad], n)
		}
		nodes, ends = nodes+int(n), ends[count:]
	}
	switch edges := len(l.Ends) / 2; {
	case len(ends) > 0:
		return 0, errors.New("some edges belong to no graph")
	case max(nodes+2, len(l.Ends)) > math.MaxInt32:
		return 0, fmt.Errorf("%d nodes and %d edges are too many for one batch", nodes, edges)
	case len(l.NodeLabels) > 0 && len(l.NodeLabels) != nodes:
		return 0, fmt.Errorf("there are %d labels for %d nodes", len(l.NodeLabels), nodes)
	case len(l.EdgeLabels) > 0 && len(l.EdgeLabels) != edges:
		return 0, fmt.Errorf("there are %d labels for %d edges", len(l.EdgeLabels), edges)
	case indexOutside(l.NodeLabels, len(l.Names)) >= 0 || indexOutside(l.EdgeLabels, len(l.Names)) >= 0:
		return 0, errors.New("a label has no name")
	}
	return nodes, nil
}

// indexOutside returns the place of the first value outside [0, n), or -1.
func indexOutside(values []int32, n int) int {
	return slices.IndexFunc(values, func(v int32) bool { return v < 0 || int(v) >= n })
}
