package vec

import "unsafe"

// The portable kernels that take the most time treat a uint64 as a small vector,
// with the first lane in the low bits.

const wordsPerVector = Bytes / 8

func laneBits[T Lane]() int { return 8 * int(unsafe.Sizeof(T(0))) }

func lanesPerWord[T Lane]() int { return 8 / int(unsafe.Sizeof(T(0))) }

// ones is a word with 1 in every lane.
func ones[T Lane]() uint64 { return ^uint64(0) / (1<<(8*unsafe.Sizeof(T(0))) - 1) }

// signs is a word with the top bit of every lane set.
func signs[T Lane]() uint64 { return ones[T]() << (8*unsafe.Sizeof(T(0)) - 1) }

// unsigned is a word with x in its first lane.
func unsigned[T Lane](x T) uint64 { return uint64(x) & (1<<(8*unsafe.Sizeof(x)) - 1) }

// repeat is a word with x in every lane.
func repeat[T Lane](x T) uint64 { return unsigned(x) * ones[T]() }

// words views lanes as words, rounding up into their spare capacity.
func words[T Lane](lanes []T) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(lanes))), (len(lanes)+lanesPerWord[T]()-1)/lanesPerWord[T]())
}

// addMinima adds to each word of sums the lane-wise minimum of y and a word of x.
// No lane may be negative.
func addMinima[T Lane](sums, x []uint64, y uint64) {
	signs := signs[T]()
	for w, x := range x[:len(sums)] {
		yIsLess := ((x | signs) - y) & signs
		sums[w] += x ^ (x^y)&(yIsLess-yIsLess>>(laneBits[T]()-1))
	}
}
