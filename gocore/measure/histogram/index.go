package histogram

import (
	"context"
	"math"
	"slices"

	"graphmover/gocore/work"
)

// An Index holds histograms bin by bin, so that comparing another with all of
// them touches only the bins that they share.
type Index struct {
	// The classes with something in a bin are Classes[Starts[bin]:Starts[bin+1]], ascending.
	Starts  []int
	Classes []int32
	Values  []float64

	Sums, Squares []float64 // By class.
}

// NewIndex asks for each class's histogram twice.
func NewIndex(ctx context.Context, bins, classes int, histogram func(class int) []Entry) (Index, error) {
	x := Index{Sums: make([]float64, classes), Squares: make([]float64, classes)}
	next := make([]int, bins+2) // Counts sit two places to the right, so that filling leaves the starts.
	for class := 0; class < classes && ctx.Err() == nil; class++ {
		for _, entry := range histogram(class) {
			next[entry.Bin+2]++
			x.Sums[class] += entry.Value
			x.Squares[class] += float64(entry.Value * entry.Value)
		}
	}
	for bin := 2; bin < len(next); bin++ {
		next[bin] += next[bin-1]
	}
	total := next[bins+1]
	if err := work.CheckMemory(12*float64(total), "indexing the graphs"); err != nil {
		return Index{}, err
	}
	x.Starts, x.Classes, x.Values = next[:bins+1], make([]int32, total), make([]float64, total)
	for class := 0; class < classes && ctx.Err() == nil; class++ {
		for _, entry := range histogram(class) {
			at := &next[entry.Bin+1]
			x.Classes[*at], x.Values[*at] = int32(class), entry.Value
			*at++
		}
	}
	return x, ctx.Err()
}

// list returns a bin's entries for n classes from a given one.
func (x *Index) list(bin int32, from, n int) (classes []int32, values []float64) {
	start, end := x.Starts[bin], x.Starts[bin+1]
	classes, values = x.Classes[start:end], x.Values[start:end]
	if from+n < len(x.Sums) {
		end, _ = slices.BinarySearch(classes, int32(from+n))
		classes = classes[:end]
	}
	if from == 0 {
		return classes, values[:len(classes)]
	}
	start, _ = slices.BinarySearch(classes, int32(from))
	return classes[start:], values[start:len(classes)]
}

// AddProducts adds own times the bin's value in class from+k to each sums[k].
func (x *Index) AddProducts(sums []float64, from int, bin int32, own float64) {
	classes, values := x.list(bin, from, len(sums))
	for k, value := range values[:len(classes)] {
		sums[int(classes[k])-from] += float64(own * value)
	}
}

// AddMinima is AddProducts with the lesser of the two.
func (x *Index) AddMinima(sums []float64, from int, bin int32, own float64) {
	classes, values := x.list(bin, from, len(sums))
	for k, value := range values[:len(classes)] {
		// Positive floats order as their bits do, and integers have a minimum without a branch.
		sums[int(classes[k])-from] += math.Float64frombits(min(math.Float64bits(own), math.Float64bits(value)))
	}
}
