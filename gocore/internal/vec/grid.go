package vec

import "math"

// GridBits is the most bits that [Grid.Round] can produce.
const GridBits = 51

// Grid is the set of kernels that round real costs to integers.
// They read nothing past the end of a slice.
type Grid struct {
	// Range returns the least and the greatest of x, which must not be empty.
	// If any of x is not finite, both are NaN.
	Range func(x []float64) (least, greatest float64)

	// Round fills a strip with min(x*shrink - low, ceiling) * scale0 * scale1,
	// rounded, from the first lanes of each row of x, which lie stride apart.
	// The other lanes become 0.
	Round func(strip []int64, x []float64, stride, lanes int, shrink, low, ceiling, scale0, scale1 float64)
}

// GridKernels returns the kernels of a path that the CPU supports.
func GridKernels(path Path) Grid { return nativeOr(path, Grid{valueRange, round}) }

func valueRange(x []float64) (least, greatest float64) {
	least, greatest = x[0], x[0]
	for _, v := range x {
		switch {
		case v-v != 0:
			return math.NaN(), math.NaN()
		case v < least:
			least = v
		case v > greatest:
			greatest = v
		}
	}
	return least + 0, greatest + 0 // Adding 0 turns -0 into 0, whichever came first.
}

func round(strip []int64, x []float64, stride, lanes int, shrink, low, ceiling, scale0, scale1 float64) {
	// Beside 2^52 a float64 has no fraction, and its low bits are the integer.
	const shifter = 0x1p52
	for r := range len(strip) / Width[int64]() {
		row := strip[r*Width[int64]():][:Width[int64]()]
		for lane, v := range x[r*stride:][:lanes] {
			if v = float64(v*shrink) - low; v > ceiling {
				v = ceiling
			}
			row[lane] = int64(math.Float64bits(float64(v*scale0*scale1)+shifter) - math.Float64bits(shifter))
		}
		clear(row[lanes:])
	}
}
