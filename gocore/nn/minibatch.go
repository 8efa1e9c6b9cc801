package nn

// A Term is a row of a matrix, with a weight.
type Term[T Real] struct {
	Row    int32
	Weight T
}

// A Cloud is one graph's rows of the encoder's output, weighted by their numbers of nodes.
type Cloud[T Real] struct {
	Points []Term[T]
	Nodes  int
}

// A minibatch is some graphs of a Data, with one row for each distinct colour at
// each depth instead of one for each node. The widest layer of the paper's
// encoder then sees a few dozen rows, however many molecules there are.
type minibatch[T Real] struct {
	data   *Data[T]
	levels []level[T] // By depth, from the input.
	clouds []Cloud[T]

	terms []Term[T] // Backs the sums and the clouds.
	place []int32   // By row: where in terms it was last put.
}

type level[T Real] struct {
	nodes []int       // By row: a node of its colour.
	rowOf []int32     // By colour: its row plus one, or 0.
	sums  [][]Term[T] // By row: its node's neighbourhood, as rows of the level before.
}

func newMinibatch[T Real](data *Data[T]) *minibatch[T] {
	b := &minibatch[T]{data: data, levels: make([]level[T], len(data.colours))}
	for depth := range b.levels {
		b.levels[depth].rowOf = make([]int32, data.colourCount)
	}
	return b
}

func (b *minibatch[T]) fill(graphs []int) {
	b.terms, b.clouds = b.terms[:0], b.clouds[:0]
	for depth := range b.levels {
		b.findRows(depth, graphs)
		level := &b.levels[depth]
		level.sums = level.sums[:0]
		for row := 0; depth > 0 && row < len(level.nodes); row++ {
			start := len(b.terms)
			b.count(start, depth-1, level.nodes[row])
			for _, u := range b.data.Successors(level.nodes[row]) {
				b.count(start, depth-1, int(u))
			}
			level.sums = append(level.sums, b.terms[start:])
		}
	}
	for _, g := range graphs {
		start := len(b.terms)
		first, end := b.data.Nodes(g)
		for v := first; v < end; v++ {
			b.count(start, len(b.levels)-1, v)
		}
		b.clouds = append(b.clouds, Cloud[T]{b.terms[start:], end - first})
	}
}

func (b *minibatch[T]) findRows(depth int, graphs []int) {
	level, colours := &b.levels[depth], b.data.colours[depth]
	for _, v := range level.nodes {
		level.rowOf[colours[v]] = 0
	}
	level.nodes = level.nodes[:0]
	for _, g := range graphs {
		for v, end := b.data.Nodes(g); v < end; v++ {
			if level.rowOf[colours[v]] == 0 {
				level.nodes = append(level.nodes, v)
				level.rowOf[colours[v]] = int32(len(level.nodes))
			}
		}
	}
	for len(b.place) < len(level.nodes) {
		b.place = append(b.place, 0)
	}
}

// count adds a node's row to the sum that began at terms[start].
func (b *minibatch[T]) count(start, depth, node int) {
	row := b.levels[depth].rowOf[b.data.colours[depth][node]] - 1
	if at := int(b.place[row]); at >= start && at < len(b.terms) && b.terms[at].Row == row {
		b.terms[at].Weight++
	} else {
		b.place[row], b.terms = int32(len(b.terms)), append(b.terms, Term[T]{row, 1})
	}
}

// input has a spare row if there are no nodes, because a Matrix must not be empty.
func (b *minibatch[T]) input(p *Pass[T], width int) Matrix[T] {
	x := p.Zeros(max(len(b.levels[0].nodes), 1), width)
	for row, v := range b.levels[0].nodes {
		b.data.Input(x.Row(row), v)
	}
	return x
}

// Aggregate implements [Graph].
func (b *minibatch[T]) Aggregate(p *Pass[T], depth int, scale T, x Matrix[T]) (Matrix[T], Backward[T]) {
	return weightedSums(p, x, b.levels[depth+1].sums, func(int) T { return scale })
}

// weightedSums returns a row for each sum of rows of x, times a factor.
func weightedSums[T Real](p *Pass[T], x Matrix[T], sums [][]Term[T], factor func(row int) T) (Matrix[T], Backward[T]) {
	y := p.Zeros(max(len(sums), 1), x.Cols)
	for row, terms := range sums {
		for _, term := range terms {
			p.Mix(y.Row(row), x.Row(int(term.Row)), 1, factor(row)*term.Weight)
		}
	}
	return y, func(dy Matrix[T]) Matrix[T] {
		dx := p.Zeros(x.Rows, x.Cols)
		for row, terms := range sums {
			for _, term := range terms {
				p.Mix(dx.Row(int(term.Row)), dy.Row(row), 1, factor(row)*term.Weight)
			}
		}
		return dx
	}
}
