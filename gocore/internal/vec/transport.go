package vec

// Transport is the set of kernels behind exact optimal transport, for one lane
// type and one path. A strip is a matrix one vector wide, stored row by row.
//
// Several kernels take a window on the circle of lane values, as an origin and
// a limit: x is inside it when x-origin < limit.
type Transport[T Lane] struct {
	// Price returns the least strip[row][lane] + rowPotential[row] -
	// colPotential[lane] and its place, if that is negative; otherwise it returns
	// some value that is not. The first sum must not overflow. Ties go to the
	// first lane, then the first row. colPotential is at most one vector long and
	// needs spare capacity.
	Price func(strip, rowPotential, colPotential []T) (reduced T, row, lane int)

	// Cheapest returns the column with the least cost + bias in a row whose
	// vectors lie stride lanes apart. Ties go to the first lane, then the first
	// vector. The lanes that round bias up to whole vectors must not hold the least.
	Cheapest func(row []T, stride int, bias []T) (col int)

	// Straddle sets bit k of onlyA if a[k] is inside the window and b[k] is not,
	// and bit k of onlyB for the reverse. Bits from len(a) on are unspecified.
	// Both a and b need spare capacity.
	Straddle func(onlyA, onlyB []uint64, a, b []T, origin, limit T)

	// AddInside adds delta to x[k] wherever key[k] is inside the window.
	// Both need spare capacity.
	AddInside func(x, key []T, origin, limit, delta T)

	// Displace adds delta0 to each x that is inside the window with limit0, and
	// likewise for the other two windows. x needs spare capacity.
	Displace func(x []T, origin, limit0, delta0, limit1, delta1, limit2, delta2 T)

	// Manhattan fills a strip with the L1 distances from sparse vectors, one a row, to
	// dense ones, one a lane; nothing is negative. Coordinate c of the dense
	// vectors is row slot[c] of the strip dense, whose row 0 is all zeros. norms
	// holds their sums; it is at most one vector long, needs spare capacity, and
	// says how many lanes matter.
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
	for _, kernels := range nativeTransport[path] {
		if kernels, ok := kernels.(Transport[T]); ok {
			return kernels
		}
	}
	return Transport[T]{price[T], cheapest[T], straddle[T], addInside[T], displace[T], manhattan[T]}
}

func price[T Lane](strip, rowPotential, colPotential []T) (reduced T, row, lane int) {
	for l, col := range colPotential {
		least := Max[T]()
		for r, potential := range rowPotential {
			least = min(least, strip[r*Width[T]()+l]+potential)
		}
		if least-col < reduced {
			reduced, lane = least-col, l
		}
	}
	for reduced < 0 && strip[row*Width[T]()+lane]+rowPotential[row]-colPotential[lane] != reduced {
		row++
	}
	return reduced, row, lane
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

// inside is 1 within a window and 0 outside it, without a branch.
func inside[T Lane](x, origin, limit T) T {
	if x-origin < limit {
		return 1
	}
	return 0
}

func straddle[T Lane](onlyA, onlyB []uint64, a, b []T, origin, limit T) {
	b = b[:len(a)]
	for word := range (len(a) + 63) / 64 {
		var inA, inB uint64
		for k := min(len(a), word*64+64) - 1; k >= word*64; k-- {
			inA = inA<<1 + uint64(inside(a[k], origin, limit))
			inB = inB<<1 + uint64(inside(b[k], origin, limit))
		}
		onlyA[word], onlyB[word] = inA&^inB, inB&^inA
	}
}

func addInside[T Lane](x, key []T, origin, limit, delta T) {
	for k, key := range key[:len(x)] {
		x[k] += delta * inside(key, origin, limit)
	}
}

func displace[T Lane](x []T, origin, limit0, delta0, limit1, delta1, limit2, delta2 T) {
	for k, v := range x {
		x[k] += delta0*inside(v, origin, limit0) + delta1*inside(v, origin, limit1) + delta2*inside(v, origin, limit2)
	}
}

func manhattan[T Lane](strip []T, rows []Span, terms []Term, slot []int32, dense, norms []T) {
	for r, span := range rows {
		distances := strip[r*Width[T]():][:len(norms)]
		copy(distances, norms)
		var norm T
		for _, term := range terms[span.Start:span.End] {
			value := T(term.Low)
			norm += value
			if s := int(slot[term.Index]); s != 0 {
				for lane, other := range dense[s*Width[T]():][:len(distances)] {
					distances[lane] -= 2 * min(value, other)
				}
			}
		}
		for lane := range distances {
			distances[lane] += norm
		}
	}
}
