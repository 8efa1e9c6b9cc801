// Package histogram compares graphs by sparse histograms of their parts. With a
// product, a minimum or a difference of the counts, that gives the WL subtree,
// shortest-path and WL optimal assignment kernels, and categorical WWL.
package histogram

import (
	"context"
	"math"
	"slices"

	"graphmover/gocore/measure"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/wl"
	"graphmover/gocore/work"
)

// An Entry is a bin's value in a histogram, or in an index a histogram's value in a bin.
type Entry struct {
	Index int
	Value float64
}

// A Witness lets a caller say what a bin means; each embedder defines its fields.
type Witness [3]int32

// An Embedding is the histograms of a batch.
type Embedding struct {
	Bins      wl.Palette
	Witnesses []Witness // By bin.

	// Each class's histogram is Entries[Starts[class]:Starts[class+1]]. Fractions are
	// in the order of their bins' hashes, so that a sum rounds alike in every batch.
	Entries []Entry
	Starts  []int
	ClassOf pairwise.Classes

	// The same by bin, in the order of the classes.
	Index       []Entry
	IndexStarts []int
}

func (e *Embedding) histogram(class int) []Entry { return e.Entries[e.Starts[class]:e.Starts[class+1]] }

// A Builder makes an Embedding, one graph after another. The zero Builder is ready to use.
type Builder struct {
	// Whole promises whole numbers. Their sums are exact in any order, so nothing is sorted or merged.
	Whole bool

	e       Embedding
	values  []float64 // By bin, for the current graph.
	entries []Entry
	ends    []int
	keys    []measure.Key
}

// Bin returns the number of a bin. The witness counts only if the bin is new.
func (b *Builder) Bin(hash wl.Hash, witness Witness) int {
	bin := int(b.e.Bins.Intern(hash))
	if bin == len(b.values) {
		b.values, b.e.Witnesses = append(b.values, 0), append(b.e.Witnesses, witness)
	}
	return bin
}

// Add adds a positive value to a bin of the current graph.
func (b *Builder) Add(bin int, value float64) {
	if b.values[bin] == 0 {
		if n := len(b.entries); n == cap(b.entries) {
			work.RequireMemory(100*float64(n), "the histograms")
		}
		b.entries = append(b.entries, Entry{Index: bin})
	}
	b.values[bin] += value
}

// EndGraph divides the current graph's values by a number, and goes on to the next graph.
func (b *Builder) EndGraph(divisor float64) {
	entries, hashes := b.entries[b.start(len(b.ends)):], b.e.Bins.Hashes
	for k, entry := range entries {
		entries[k].Value, b.values[entry.Index] = b.values[entry.Index]/divisor, 0
	}
	key := measure.Key{Size: len(b.ends)}
	if !b.Whole {
		slices.SortFunc(entries, func(x, y Entry) int { return hashes[x.Index].Compare(hashes[y.Index]) })
		key = measure.Key{}
		for _, entry := range entries {
			key.Hash = key.Hash.Plus(hashes[entry.Index].With(math.Float64bits(entry.Value)))
		}
	}
	b.ends, b.keys = append(b.ends, len(b.entries)), append(b.keys, key)
}

func (b *Builder) start(g int) int {
	if g == 0 {
		return 0
	}
	return b.ends[g-1]
}

// Finish merges equal histograms, and indexes them by bin.
func (b *Builder) Finish(ctx context.Context) (*Embedding, error) {
	e := &b.e
	var members []int
	e.ClassOf, members = measure.Classify(b.keys)
	e.Starts, e.Entries = []int{0}, make([]Entry, 0, len(b.entries))
	next := make([]int, e.Bins.Len()+2)
	for _, g := range members {
		for _, entry := range b.entries[b.start(g):b.ends[g]] {
			e.Entries = append(e.Entries, entry)
			next[entry.Index+2]++
		}
		e.Starts = append(e.Starts, len(e.Entries))
	}
	for bin := 2; bin < len(next); bin++ {
		next[bin] += next[bin-1]
	}
	e.Index, e.IndexStarts = make([]Entry, len(e.Entries)), next[:len(next)-1]
	for class := 0; class < len(members) && ctx.Err() == nil; class++ {
		for _, entry := range e.histogram(class) {
			e.Index[next[entry.Index+1]] = Entry{class, entry.Value}
			next[entry.Index+1]++
		}
	}
	return e, ctx.Err()
}
