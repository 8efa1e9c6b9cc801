package measure

import (
	"context"
	"fmt"
	"math"
)

// Moments writes the mean and the deviation of each column of finite features, which
// are given row by row. No bit depends on the order of the rows. A constant column's deviation is 1.
func Moments(ctx context.Context, features, means, deviations []float64) error {
	d := len(means)
	sizes, reaches := make([]float64, d), make([]float64, d)
	eachCell := func(visit func(col int, x float64)) {
		for start := 0; start < len(features) && ctx.Err() == nil; start += d {
			for col, x := range features[start:][:d] {
				visit(col, x)
			}
		}
	}
	const tiny = 0x1p-1022
	sums, squares, rows := make([]exactSum, d), make([]exactSum, d), float64(len(features)/d)
	eachCell(func(col int, x float64) { sizes[col] = max(sizes[col], math.Abs(x), tiny) })
	eachCell(func(col int, x float64) { sums[col].add(x / sizes[col]) })
	for col, sum := range sums {
		means[col] = sum.value() / rows
	}
	eachCell(func(col int, x float64) { reaches[col] = max(reaches[col], math.Abs(x/sizes[col]-means[col]), tiny) })
	eachCell(func(col int, x float64) {
		gap := (x/sizes[col] - means[col]) / reaches[col]
		squares[col].add(gap * gap)
	})
	for col, size := range sizes {
		means[col], deviations[col] = means[col]*size, 1
		if spread := reaches[col] * math.Sqrt(squares[col].value()/rows); spread > 1e-12 { // Less is rounding alone.
			deviations[col] = spread * size
		}
	}
	return ctx.Err()
}

// An exactSum adds up to 2³¹ numbers from -1 to 1 in fixed point, where order cannot matter.
type exactSum struct{ high, low int64 }

func (s *exactSum) add(x float64) {
	fixed := int64(x * 0x1p62)
	s.high, s.low = s.high+fixed>>31, s.low+fixed&(1<<31-1)
}

func (s exactSum) value() float64 {
	return float64(s.high+s.low>>31)*0x1p-31 + float64(s.low&(1<<31-1))*0x1p-62
}

// Standardise writes how many deviations each feature lies from its column's mean.
func Standardise(ctx context.Context, out, features, means, deviations []float64) error {
	const limit = 1e15 // Beyond it a square would overflow a float32.
	for start := 0; start < len(features) && ctx.Err() == nil; start += len(means) {
		for col, mean := range means {
			if out[start+col] = (features[start+col] - mean) / deviations[col]; !(math.Abs(out[start+col]) <= limit) {
				return fmt.Errorf("a feature lies over %g deviations from its fitted mean", limit)
			}
		}
	}
	return ctx.Err()
}
