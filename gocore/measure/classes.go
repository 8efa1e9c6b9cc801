// Package measure holds what the measures below it share: classes of equal
// graphs, a canonical order of nodes, transport over any ground cost, and the
// metric of a kernel.
//
// A measure embeds a batch once, in flat arrays, and offers a [pairwise.Source]
// for two embeddings.
package measure

import (
	"cmp"
	"math"
	"slices"

	"graphmover/gocore/pairwise"
	"graphmover/gocore/wl"
)

// A Key identifies a graph as far as a measure can tell, with the size that its comparisons cost by.
type Key struct {
	Size int
	Hash wl.Hash
}

// Compare orders keys, in a way that does not depend on how graphs or nodes were numbered.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Size, other.Size), k.Hash.Compare(other.Hash))
}

// Classify numbers the distinct keys in ascending order. It returns the class of each item, and an item of each class.
func Classify(keys []Key) (classOf pairwise.Classes, members []int) {
	order := make([]int, len(keys))
	for item := range order {
		order[item] = item
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(keys[a].Compare(keys[b]), a-b) })
	classOf = make(pairwise.Classes, len(keys))
	for k, item := range order {
		if k == 0 || keys[item] != keys[order[k-1]] {
			members = append(members, item)
		}
		classOf[item] = int32(len(members) - 1)
	}
	return classOf, members
}

// A Form says what to make of a kernel's values.
type Form struct {
	// Normalise gives every graph length 1. Those of length 0 become one point, orthogonal to the rest.
	Normalise bool
	// Metric gives the distance between the graphs' feature vectors instead of their product.
	Metric bool
}

// Finish returns a [pairwise.Source.Finish], given the kernel of each class with itself.
func (f Form) Finish(rowSelf, colSelf []float64) func(row, col int, value float64) float64 {
	if f == (Form{}) {
		return nil
	}
	return func(row, col int, value float64) float64 {
		x, y := rowSelf[row], colSelf[col]
		if f.Normalise {
			if value == x && value == y {
				value = 1
			} else if value != 0 {
				value /= math.Sqrt(x * y)
			}
			x, y = 1, 1
		}
		if f.Metric {
			return math.Sqrt(max(x+y-2*value, 0))
		}
		return value
	}
}
