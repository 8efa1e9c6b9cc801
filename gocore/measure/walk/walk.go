// Package walk is the geometric random walk kernel: the sum, over all lengths t,
// of decay^t times the number of walks of that length in the direct product of two graphs.
package walk

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"graphmover/gocore/measure"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// Settings describes a kernel.
type Settings struct {
	Decay float64
	// Labelled makes the product pair only nodes with equal labels.
	Labelled bool
}

// An Embedding is graphs with each class's kernel with itself.
type Embedding struct {
	*measure.Graphs
	Selves []float64
}

// maxRatio is the slowest that the terms of the sum may shrink.
const maxRatio = 0.999

// Embed fails if the sum could diverge for one of the graphs with itself. If it
// does not, it converges for every pair of embedded graphs.
func Embed(ctx context.Context, graphs *measure.Graphs, s Settings) (Embedding, error) {
	if !(s.Decay > 0) {
		return Embedding{}, fmt.Errorf("the decay must be positive, not %v", s.Decay)
	}
	steepest, radius := 0, 0.0
	for class := range graphs.Members {
		if r := spectralRadius(ctx, graphs, class, math.Sqrt(maxRatio/s.Decay)); r > radius {
			steepest, radius = class, r
		}
	}
	if ctx.Err() == nil && s.Decay*radius*radius > maxRatio {
		largest := maxRatio / (radius * radius)
		unit := math.Pow(10, math.Floor(math.Log10(largest))-2)
		return Embedding{}, fmt.Errorf("graph %d: its walks can outgrow a decay of %g; the largest that works is %.3g",
			graphs.Members[steepest], s.Decay, math.Floor(largest/unit)*unit)
	}
	e := Embedding{graphs, make([]float64, len(graphs.Members))}
	source := Kernel(e, e, s, measure.Form{})
	if err := work.CheckMemory(source.ComparerBytes, "comparing the largest graph with itself"); err != nil {
		return Embedding{}, err
	}
	comparer, err := source.NewComparer(), ctx.Err()
	for class := 0; class < len(e.Selves) && err == nil; class++ {
		e.Selves[class], err = comparer.Compare(ctx, class, class)
	}
	return e, err
}

// spectralRadius returns an upper bound on the radius, which it tightens until it is below enough.
// For any positive x, the greatest (A x)[v] / x[v] is one, and power iteration makes it tight.
func spectralRadius(ctx context.Context, graphs *measure.Graphs, class int, enough float64) (bound float64) {
	first, end := graphs.Class(class)
	if acyclic(graphs, first, end) {
		return 0
	}
	x, next := slices.Repeat([]float64{1}, end-first), make([]float64, end-first)
	for round := 0; round < 1000 && ctx.Err() == nil; round++ {
		step(graphs, first, next, x)
		previous, greatest := bound, 0.0
		bound = 0
		for v := range x {
			bound, greatest = max(bound, next[v]/x[v]), max(greatest, next[v]+x[v])
		}
		if bound < enough || round > len(x) && previous-bound < 1e-9 {
			break
		}
		for v := range x {
			x[v] = max((next[v]+x[v])/greatest, 1e-200)
		}
	}
	return bound
}

// acyclic reports whether removing nodes that no arc leads to leaves none.
func acyclic(graphs *measure.Graphs, first, end int) bool {
	arriving, removed := make([]int, end-first), []int(nil)
	for v := first; v < end; v++ {
		for _, u := range graphs.Successors(v) {
			arriving[int(u)-first]++
		}
	}
	for v, arcs := range arriving {
		if arcs == 0 {
			removed = append(removed, first+v)
		}
	}
	for k := 0; k < len(removed); k++ {
		for _, u := range graphs.Successors(removed[k]) {
			if arriving[int(u)-first]--; arriving[int(u)-first] == 0 {
				removed = append(removed, int(u))
			}
		}
	}
	return len(removed) == len(arriving)
}

// step sets next to A x, for the graph whose nodes start at first.
func step(graphs *measure.Graphs, first int, next, x []float64) {
	for v := range x {
		next[v] = 0
		for _, u := range graphs.Successors(first + v) {
			next[v] += x[int(u)-first]
		}
	}
}

// Kernel returns the source of the kernel between the graphs of x and those of y.
func Kernel(x, y Embedding, s Settings, form measure.Form) pairwise.Source {
	source := pairwise.Source{Rows: x.ClassOf, Cols: y.ClassOf, Symmetric: x.Graphs == y.Graphs, Finish: form.Finish(x.Selves, y.Selves)}
	if s.Labelled {
		source.ComparerBytes = 48 * float64(x.Largest()+8) * float64(y.Largest()+8)
		source.NewComparer = func() pairwise.Comparer { return newLabelled(x.Graphs, y.Graphs, s.Decay) }
	} else {
		source.ComparerBytes = 16*float64(len(x.Labels)+len(y.Labels)) + 1000*float64(len(x.Members)+len(y.Members))
		source.NewComparer = func() pairwise.Comparer { return newUnlabelled(x.Graphs, y.Graphs, s.Decay) }
	}
	return source
}

// sum adds up positive terms until they no longer matter, even if they shrink as slowly as they may.
func sum(ctx context.Context, term func(length int) float64) (total float64, err error) {
	const negligible = 1e-11 * (1 - maxRatio)
	for length := 0; ctx.Err() == nil; length++ {
		next := term(length)
		if total += next; !(total < math.MaxFloat64) { // NaN too, which would never end.
			return 0, errors.New("the sum over walks overflows; lower the decay")
		} else if next <= negligible*total {
			break
		}
	}
	return total, ctx.Err()
}
