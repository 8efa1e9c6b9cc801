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

// An Entry is a bin's value in a histogram.
type Entry struct {
	Bin   int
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

	Index Index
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
		b.entries = append(b.entries, Entry{Bin: bin})
	}
	b.values[bin] += value
}

// EndGraph divides the current graph's values by a number, and goes on to the next graph.
func (b *Builder) EndGraph(divisor float64) {
	entries, hashes := b.entries[b.start(len(b.ends)):], b.e.Bins.Hashes
	for k, entry := range entries {
		entries[k].Value, b.values[entry.Bin] = b.values[entry.Bin]/divisor, 0
	}
	key := measure.Key{Size: len(b.ends)}
	if !b.Whole {
		slices.SortFunc(entries, func(x, y Entry) int { return hashes[x.Bin].Compare(hashes[y.Bin]) })
		key = measure.Key{}
		for _, entry := range entries {
			key.Hash = key.Hash.Plus(hashes[entry.Bin].With(math.Float64bits(entry.Value)))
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
	for _, g := range members {
		e.Entries = append(e.Entries, b.entries[b.start(g):b.ends[g]]...)
		e.Starts = append(e.Starts, len(e.Entries))
	}
	var err error
	e.Index, err = NewIndex(ctx, e.Bins.Len(), len(members), e.histogram)
	return e, err
}
