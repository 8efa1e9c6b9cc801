package vec

// A Time is a lane read as a point on a circle.
type Time interface{ int16 | int32 }

// Tick divides every time, origin, limit and displacement. The low bit that
// this frees catches the carries between lanes in the portable kernels.
const Tick = 2

// Clock is the set of kernels that compare times with windows of the circle.
// A time x is inside the window of an origin and a limit when x-origin < limit.
// Every slice of lanes needs spare capacity.
type Clock[T Lane, S Time] struct {
	// Straddle sets bit k of onlyA if a[k] is inside the window and b[k] is not,
	// and bit k of onlyB for the reverse. Bits from len(a) on are unspecified.
	Straddle func(onlyA, onlyB []uint64, a, b []S, origin, limit S)

	// AddInside adds delta to x[k] wherever times[k] is inside the window.
	AddInside func(x []T, times []S, origin, limit S, delta T)

	// Displace adds to each time the delta of the first window that holds it, if any
	// does. The limits must ascend.
	Displace func(times []S, origin, limit0, delta0, limit1, delta1, limit2, delta2 S)
}

// ClockKernels returns the kernels of a path that the CPU supports.
func ClockKernels[T Lane, S Time](path Path) Clock[T, S] {
	return nativeOr(path, Clock[T, S]{straddle[S], addInside[T, S], displace[S]})
}

// ticks returns the ticks to each time from the start of the windows, with the top bits clear.
func ticks[S Time](times, turn uint64) uint64 { return (times + turn) &^ ones[S]() >> 1 }

// turnTo and gateAt prepare an origin for ticks and a limit for outside.
func turnTo[S Time](origin S) uint64 { return repeat(Min[S]() - origin) }
func gateAt[S Time](limit S) uint64  { return signs[S]() - repeat(limit-Min[S]())>>1 }

// outside is 1 in the lanes that are outside a window, and 0 in the others.
func outside[S Time](ticks, gate uint64) uint64 {
	return (ticks + gate) >> (laneBits[S]() - 1) & ones[S]()
}

func straddle[S Time](onlyA, onlyB []uint64, a, b []S, origin, limit S) {
	turn, gate := turnTo(origin), gateAt(limit)
	for word := 0; len(a) > 0; word++ {
		n := min(len(a), 64)
		outA, outB := outsideBits[S](words(a[:n]), turn, gate), outsideBits[S](words(b[:n]), turn, gate)
		onlyA[word], onlyB[word] = outB&^outA, outA&^outB
		a, b = a[n:], b[n:]
	}
}

func outsideBits[S Time](times []uint64, turn, gate uint64) (bits uint64) {
	gather := uint64(1<<60 | 1<<45 | 1<<30 | 1<<15) // Multiplies each lane's 1 into the top bits.
	if lanesPerWord[S]() == 2 {
		gather = 1<<62 | 1<<31
	}
	for w := len(times) - 1; w >= 0; w-- {
		bits = bits<<lanesPerWord[S]() | outside[S](ticks[S](times[w], turn), gate)*gather>>(64-lanesPerWord[S]())
	}
	return bits
}

func addInside[T Lane, S Time](x []T, times []S, origin, limit S, delta T) {
	for k, time := range times[:len(x)] {
		var change T
		if time-origin < limit {
			change = delta
		}
		x[k] += change
	}
}

func displace[S Time](times []S, origin, limit0, delta0, limit1, delta1, limit2, delta2 S) {
	turn, gate0, gate1, gate2 := turnTo(origin), gateAt(limit0), gateAt(limit1), gateAt(limit2)
	// Leaving a window flips the bits in which its delta differs from the next.
	first, flip0, flip1, flip2 := repeat(delta0), unsigned(delta0^delta1), unsigned(delta1^delta2), unsigned(delta2)
	all := words(times)
	for w, word := range all {
		t := ticks[S](word, turn)
		delta := first ^ outside[S](t, gate0)*flip0 ^ outside[S](t, gate1)*flip1 ^ outside[S](t, gate2)*flip2
		all[w] = (word + delta) &^ ones[S]()
	}
}
