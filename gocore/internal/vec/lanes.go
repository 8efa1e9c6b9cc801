package vec

import "unsafe"

// Bytes is the size of a vector, and of a cache line.
const Bytes = 64

// A Lane is an element of an integer vector. Lane arithmetic wraps around.
type Lane interface{ int16 | int32 | int64 }

// A Real is an element of a floating-point vector.
type Real interface{ float32 | float64 }

// A Number is an element of any vector.
type Number interface{ Lane | Real }

// Width returns the number of lanes in a vector.
func Width[T Number]() int { return Bytes / int(unsafe.Sizeof(T(0))) }

// Quarter returns the number of lanes in a quarter of a vector.
func Quarter[T Number]() int { return Width[T]() / 4 }

// Min returns the least value of a lane.
func Min[T Lane]() T { return T(-1) << (8*unsafe.Sizeof(T(0)) - 1) }

// Max returns the greatest value of a lane.
func Max[T Lane]() T { return ^Min[T]() }

// Vectors returns the number of vectors that n lanes fill.
func Vectors[T Number](n int) int { return (n + Width[T]() - 1) / Width[T]() }

// Padded rounds n lanes up to whole vectors.
func Padded[T Number](n int) int { return Vectors[T](n) * Width[T]() }

// spare is the most lanes that a kernel touches past the end of a slice.
const spare = 64

// Grow returns a slice of n lanes that starts on a cache line and has the spare
// capacity that kernels need. It reuses s, which must be nil or come from Grow,
// when it can; the contents are unspecified.
func Grow[T Number](s []T, n int) []T {
	if cap(s) < n+spare {
		s = make([]T, max(n, cap(s)+cap(s)/4)+spare+Width[T]())
		for uintptr(unsafe.Pointer(&s[0]))%Bytes != 0 {
			s = s[1:]
		}
	}
	return s[:n]
}
