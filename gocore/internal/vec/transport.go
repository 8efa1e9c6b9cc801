package vec

import "unsafe"

// Transport is the set of kernels that read and write the costs of a transport
// problem. A strip is a matrix one vector wide, stored row by row.
//
// A parameter that is at most one vector long says how many lanes matter. Such
// a slice needs spare capacity, and the other lanes of an output are unspecified.
type Transport[T Lane] struct {
	// Price returns the least reduced cost strip[row][lane] + rowPotential[row] -
	// colPotential[lane], or 0 if none is negative, and its lane; neither sum may
	// overflow. It sets bestRow[lane] to the row. With everyLane it does that for
	// the other lanes too, writing 0 where nothing is negative. Ties go to the first.
	Price func(strip, rowPotential, colPotential []T, bestRow *T, everyLane bool) (reduced T, lane int)

	// Cheapest returns the column with the least cost + bias in a row whose
	// vectors lie stride lanes apart. Ties go to the first lane, then the first
	// vector. The lanes that round bias up to whole vectors must not hold the least.
	Cheapest func(row []T, stride int, bias []T) (col int)

	// SumColumns sets each lane of sums to the sum of that lane of a strip.
	SumColumns func(sums, strip []T)

	// FoldRows adds the sum of each row of a strip to sums[row], and lowers
	// least[row] to the row's least cost + bias. Lanes past bias must not hold the least.
	FoldRows func(sums, least, strip, bias []T)

	// Manhattan fills a strip with the L1 distances from sparse vectors, one a row,
	// to dense ones, one a lane; nothing is negative. Coordinate c of the dense
	// vectors is row slot[c] of the strip dense, whose row 0 is all zeros, and
	// norms holds their sums.
	Manhattan func(strip []T, rows []Span, terms []Term, slot []int32, dense, norms []T)
}

// A Term is one coordinate of a sparse vector, with the value High<<64 + Low.
// Kernels read only as much of Low as fits in a lane. Term and Span are aliases
// so that the generator can spell them without importing this package.
type Term = struct {
	Low   uint64
	High  uint32
	Index int32
}

// A Span is the sparse vector terms[Start:End].
type Span = struct{ Start, End uint32 }

// TransportKernels returns the kernels of a path that the CPU supports.
func TransportKernels[T Lane](path Path) Transport[T] {
	return nativeOr(path, Transport[T]{price[T], cheapest[T], sumColumns[T], foldRows[T], manhattan[T]})
}

func price[T Lane](strip, rowPotential, colPotential []T, bestRow *T, everyLane bool) (reduced T, lane int) {
	rows := unsafe.Slice(bestRow, len(colPotential))
	clear(rows)
	for first := 0; first < len(rows); first += lanesPerWord[T]() {
		potentials := colPotential[first:min(first+lanesPerWord[T](), len(rows))]
		var least [4]T // The reduced cost to beat in each lane of this word.
		if !everyLane {
			least = [4]T{reduced, reduced, reduced, reduced}
		}
		// The lanes of costs + potential + offset are reduced - least with the sign
		// bit flipped. Carries between lanes cancel, unless a lane overflows; that
		// clears its top bit too, and so costs only a second look.
		valid := signs[T]() >> (64 - len(potentials)*laneBits[T]())
		offset := valid
		for l, potential := range potentials {
			offset -= (uint64(potential) + uint64(least[l])) << (l * laneBits[T]() & 63)
		}
		costs := words(strip)[first/lanesPerWord[T]():]
		for r := nextClear(costs, rowPotential, 0, offset, valid); r >= 0; r = nextClear(costs, rowPotential, r+1, offset, valid) {
			for l, potential := range potentials {
				if x := strip[r*Width[T]()+first+l] + rowPotential[r] - potential; x < least[l] {
					offset += (uint64(least[l]) - uint64(x)) << (l * laneBits[T]() & 63)
					least[l], rows[first+l] = x, T(r)
				}
			}
		}
		for l := range potentials {
			if least[l] < reduced {
				reduced, lane = least[l], first+l
			}
		}
	}
	return reduced, lane
}

// nextClear returns the first row from r on in which a strip's word, plus the
// row's potential in every lane, plus offset, lacks one of the bits; or -1.
//
//go:noinline
func nextClear[T Lane](strip []uint64, potential []T, r int, offset, bits uint64) int {
	ones := ones[T]()
	for at := r * wordsPerVector; uint(at) < uint(len(strip)); at, r = at+wordsPerVector, r+1 {
		if ^(strip[at]+uint64(potential[r])*ones+offset)&bits != 0 {
			return r
		}
	}
	return -1
}

func cheapest[T Lane](row []T, stride int, bias []T) (col int) {
	least := Max[T]()
	for lane := range min(Width[T](), len(bias)) {
		for c, at := lane, lane; c < len(bias); c, at = c+Width[T](), at+stride {
			if cost := row[at] + bias[c]; cost < least {
				least, col = cost, c
			}
		}
	}
	return col
}

func sumColumns[T Lane](sums, strip []T) {
	clear(sums)
	for ; len(strip) > 0; strip = strip[Width[T]():] {
		for lane, cost := range strip[:len(sums)] {
			sums[lane] += cost
		}
	}
}

func foldRows[T Lane](sums, least, strip, bias []T) {
	for r := range sums {
		sum, lowest := sums[r], least[r]
		for lane, cost := range strip[r*Width[T]():][:len(bias)] {
			sum, lowest = sum+cost, min(lowest, cost+bias[lane])
		}
		sums[r], least[r] = sum, lowest
	}
}

func manhattan[T Lane](strip []T, rows []Span, terms []Term, slot []int32, dense, norms []T) {
	normWords, denseWords := words(norms), words(dense)
	for r, span := range rows {
		var norm uint64
		var buffer [wordsPerVector]uint64
		shared := buffer[:len(normWords)]
		for _, term := range terms[span.Start:span.End] {
			value := term.Low * ones[T]()
			norm += value
			if s := int(slot[term.Index]); s != 0 {
				addMinima[T](shared, denseWords[s*wordsPerVector:], value)
			}
		}
		for w, shared := range shared {
			words(strip)[r*wordsPerVector+w] = normWords[w] + norm - 2*shared
		}
	}
}
