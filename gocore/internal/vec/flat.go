package vec

import (
	"math"
	"unsafe"
)

// Flat is the set of element-wise kernels on reals. The first slice gives the
// length, and nothing past it is touched. Paths may differ in rounding.
type Flat[T Real] struct {
	// Multiply sets dst = x * y * factor.
	Multiply func(dst, x, y []T, factor T)

	// Scale sets dst = x * factor.
	Scale func(dst, x []T, factor T)

	// AddProducts sets dst += x * y.
	AddProducts func(dst, x, y []T)

	// AddCapped sets dst += min(x * factor, limit), and rounds alike on every path.
	AddCapped func(dst, x []T, factor, limit T)

	// Mix sets dst = keep * dst + add * x.
	Mix func(dst, x []T, keep, add T)

	// Divide sets dst = x / max(y, Tiny), and returns the greatest of those and 0.
	Divide func(dst, x, y []T) (greatest T)

	// Exp sets dst = exp(x), or 0 where that is below Tiny. It must not overflow.
	Exp func(dst, x []T)

	// Dot returns the sum of x * y.
	Dot func(x, y []T) (sum T)

	// Rectify sets dst = x where key is positive, and slope * x elsewhere, for a slope from 0 to 1.
	Rectify func(dst, x, key []T, slope T)

	// Adam takes a step of Adam with g = scale * gradient + decay * value, and clears gradient.
	// The caller folds the bias corrections into rate and epsilon.
	Adam func(value, gradient, mean, square []T, scale, decay, rate, epsilon T)
}

// The decay rates of Adam's moments.
const (
	AdamBeta1 = 0.9
	AdamBeta2 = 0.999
)

// Tiny is a little above the least normal T; arithmetic below that is slow on many CPUs.
func Tiny[T Real]() T {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p-100
	}
	tiny := 0x1p-900
	return T(tiny)
}

// FlatKernels returns the kernels of a path that the CPU supports.
func FlatKernels[T Real](path Path) Flat[T] {
	return nativeOr(path, Flat[T]{
		multiply[T], scale[T], addProducts[T], addCapped[T], mix[T], divide[T], exp[T], dot[T], rectify[T], adam[T],
	})
}

func multiply[T Real](dst, x, y []T, factor T) {
	x, y = x[:len(dst)], y[:len(dst)]
	for k := range dst {
		dst[k] = x[k] * y[k] * factor
	}
}

func scale[T Real](dst, x []T, factor T) {
	for k, x := range x[:len(dst)] {
		dst[k] = x * factor
	}
}

func addProducts[T Real](dst, x, y []T) {
	x, y = x[:len(dst)], y[:len(dst)]
	for k := range dst {
		dst[k] += x[k] * y[k]
	}
}

func addCapped[T Real](dst, x []T, factor, limit T) {
	for k, x := range x[:len(dst)] {
		dst[k] += min(T(x*factor), limit)
	}
}

func mix[T Real](dst, x []T, keep, add T) {
	for k, x := range x[:len(dst)] {
		dst[k] = keep*dst[k] + add*x
	}
}

func divide[T Real](dst, x, y []T) (greatest T) {
	for k := range dst {
		dst[k] = x[k] / max(y[k], Tiny[T]())
		greatest = max(greatest, dst[k])
	}
	return greatest
}

func exp[T Real](dst, x []T) {
	for k, x := range x[:len(dst)] {
		if dst[k] = T(math.Exp(float64(x))); dst[k] < Tiny[T]() {
			dst[k] = 0
		}
	}
}

func dot[T Real](x, y []T) (sum T) {
	for k, y := range y[:len(x)] {
		sum += x[k] * y
	}
	return sum
}

func rectify[T Real](dst, x, key []T, slope T) {
	factors := [2]T{slope, 1}
	for k, key := range key[:len(dst)] {
		positive := 0
		if key > 0 {
			positive = 1
		}
		dst[k] = x[k] * factors[positive]
	}
}

func adam[T Real](value, gradient, mean, square []T, scale, decay, rate, epsilon T) {
	for k := range value {
		g := scale*gradient[k] + decay*value[k]
		mean[k] = flush(AdamBeta1*mean[k]+(1-AdamBeta1)*g, 0x1p-60)
		square[k] = flush(AdamBeta2*square[k]+(1-AdamBeta2)*g*g, 0x1p-100)
		value[k] = flush(value[k]-rate*mean[k]/(T(math.Sqrt(float64(square[k])))+epsilon), 0x1p-60)
		gradient[k] = 0
	}
}

// flush stops what decays for ever, such as an unused weight, from turning subnormal.
func flush[T Real](x, negligible T) T {
	if -negligible <= x && x <= negligible {
		return 0
	}
	return x
}
