package histogram

import (
	"context"
	"math"
	"slices"

	"graphmover/gocore/internal/buckets"
	"graphmover/gocore/internal/vec"
	"graphmover/gocore/work"
)

// An Index holds histograms bin by bin, so that comparing another with all of
// them touches only the bins that they share.
type Index struct {
	// The classes with something in a bin are Classes[Starts[bin]:Starts[bin+1]], ascending.
	// A full bin has a value for every class, perhaps 0, and its Classes are never read.
	Starts  []int
	Classes []int32
	Values  []float64

	Sums, Squares []float64 // By class.
}

var flat = vec.FlatKernels[float64](vec.Active())

// NewIndex asks for each class's histogram twice.
func NewIndex(ctx context.Context, bins, classes int, histogram func(class int) []Entry) (Index, error) {
	x := Index{Sums: make([]float64, classes), Squares: make([]float64, classes)}
	var byBin buckets.Sort[int]
	byBin.Reset(bins)
	for class := 0; class < classes && ctx.Err() == nil; class++ {
		for _, entry := range histogram(class) {
			byBin.Expect(entry.Bin, 1)
			x.Sums[class] += entry.Value
			x.Squares[class] += float64(entry.Value * entry.Value)
		}
	}
	full := make([]bool, bins)
	for bin := range full { // Vector code does three classes in far less time than a list does one.
		if n := byBin.Expected(bin); 3*n >= classes {
			full[bin] = true
			byBin.Expect(bin, classes-n)
		}
	}
	total := byBin.Arrange()
	if err := work.CheckMemory(12*float64(total), "indexing the graphs"); err != nil {
		return Index{}, err
	}
	x.Starts, x.Classes, x.Values = byBin.Starts(), make([]int32, total), make([]float64, total)
	for bin := range full {
		if full[bin] {
			byBin.Place(bin, classes)
		}
	}
	for class := 0; class < classes && ctx.Err() == nil; class++ {
		for _, entry := range histogram(class) {
			if full[entry.Bin] {
				x.Values[x.Starts[entry.Bin+1]-classes+class] = entry.Value
			} else {
				at := byBin.Place(entry.Bin, 1)
				x.Classes[at], x.Values[at] = int32(class), entry.Value
			}
		}
	}
	return x, ctx.Err()
}

// full returns a bin's values from a class on, if it has one for every class.
func (x *Index) full(bin int32, from int) []float64 {
	if values := x.Values[x.Starts[bin]:x.Starts[bin+1]]; len(values) == len(x.Sums) {
		return values[from:]
	}
	return nil
}

// list returns a bin's entries for the classes below a limit. Callers go down from there.
func (x *Index) list(bin int32, limit int) (classes []int32, values []float64) {
	start, end := x.Starts[bin], x.Starts[bin+1]
	if limit < len(x.Sums) {
		n, _ := slices.BinarySearch(x.Classes[start:end], int32(limit))
		end = start + n
	}
	return x.Classes[start:end], x.Values[start:end]
}

// AddProducts adds own times the bin's value in class from+k to each sums[k].
func (x *Index) AddProducts(sums []float64, from int, bin int32, own float64) {
	if values := x.full(bin, from); values != nil {
		flat.AddCapped(sums, values, own, math.Inf(1))
		return
	}
	classes, values := x.list(bin, from+len(sums))
	for k := len(classes) - 1; k >= 0 && int(classes[k]) >= from; k-- {
		sums[int(classes[k])-from] += float64(own * values[k])
	}
}

// AddMinima adds the lesser of own and the bin's value in class from+k to each sums[k].
func (x *Index) AddMinima(sums []float64, from int, bin int32, own float64) {
	if values := x.full(bin, from); values != nil {
		flat.AddCapped(sums, values, 1, own)
		return
	}
	classes, values := x.list(bin, from+len(sums))
	for k := len(classes) - 1; k >= 0 && int(classes[k]) >= from; k-- {
		// Positive floats order as their bits do, and integers have a minimum without a branch.
		sums[int(classes[k])-from] += math.Float64frombits(min(math.Float64bits(own), math.Float64bits(values[k])))
	}
}
