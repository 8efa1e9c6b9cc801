package vec

import "math"

// A GapAdder adds to each of dst, which needs spare capacity, factor times the
// distance from a point to a column of a matrix. The matrix has a row for each
// coordinate, as long as dst rounded up to whole vectors.
type GapAdder = func(dst, point, matrix []float64, factor float64)

// Gaps is the set of kernels for distances between dense points.
type Gaps struct{ Absolute, Squared GapAdder }

// GapKernels returns the kernels of a path that the CPU supports.
func GapKernels(path Path) Gaps {
	return nativeOr(path, Gaps{addGaps(math.Abs), addGaps(func(gap float64) float64 { return float64(gap * gap) })})
}

func addGaps(size func(gap float64) float64) GapAdder {
	return func(dst, point, matrix []float64, factor float64) {
		length := Padded[float64](len(dst))
		for j := range dst {
			var sum float64
			for k, x := range point {
				sum += size(matrix[k*length+j] - x)
			}
			dst[j] += float64(sum * factor)
		}
	}
}
