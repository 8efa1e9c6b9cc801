package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Every kernel of every path, the portable one too, is held to the plainest loop
// that says what it does.

func onEveryPath(t *testing.T, checks ...func(*testing.T, Path, *rand.Rand)) {
	for _, path := range Supported() {
		t.Run(string(path), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for _, check := range checks {
				for range 400 {
					check(t, path, random)
				}
			}
		})
	}
}

// noise returns n lanes from low to high, with more of the same in the spare capacity.
func noise[T Lane](random *rand.Rand, n int, low, high T) []T {
	lanes := Grow[T](nil, n)
	for k := range lanes[:cap(lanes)] {
		lanes[:cap(lanes)][k] = low + T(random.Uint64N(uint64(high)-uint64(low)+1))
	}
	return lanes
}

// spread is sometimes tiny, to force ties, and sometimes as wide as a kernel allows.
func spread[T Lane](random *rand.Rand) T { return []T{2, 100, Max[T]() / 3}[random.IntN(3)] }

func expect[E comparable](t *testing.T, what string, got, want []E) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s of %T:\n got %v\nwant %v", what, got, got, want)
	}
}

func TestPrice(t *testing.T) { onEveryPath(t, checkPrice[int16], checkPrice[int32], checkPrice[int64]) }

func checkPrice[T Lane](t *testing.T, path Path, random *rand.Rand) {
	rows, lanes, size := 1+random.IntN(40), 1+random.IntN(Width[T]()), spread[T](random)
	strip := noise(random, rows*Width[T](), 0, size)
	rowPotential, colPotential := noise(random, rows, -size, size), noise(random, lanes, -size, size)

	least, wantRows := make([]T, lanes), make([]T, lanes)
	for l := range lanes {
		for r := range rows {
			if reduced := strip[r*Width[T]()+l] + rowPotential[r] - colPotential[l]; reduced < least[l] {
				least[l], wantRows[l] = reduced, T(r)
			}
		}
	}
	wantLane := slices.Index(least, slices.Min(least))
	for _, everyLane := range []bool{false, true} {
		bestRow := noise[T](random, lanes, 0, 99)
		reduced, lane := TransportKernels[T](path).Price(strip, rowPotential, colPotential, &bestRow[0], everyLane)
		expect(t, "least, lane and row", []T{reduced, T(lane), bestRow[lane]}, []T{least[wantLane], T(wantLane), wantRows[wantLane]})
		if everyLane {
			expect(t, "best rows", bestRow, wantRows)
		}
	}
}

func TestGreedyKernels(t *testing.T) {
	onEveryPath(t, checkGreedy[int16], checkGreedy[int32], checkGreedy[int64])
}

func checkGreedy[T Lane](t *testing.T, path Path, random *rand.Rand) {
	kernels, width := TransportKernels[T](path), Width[T]()
	rows, cols, size := 1+random.IntN(9), 1+random.IntN(3*width), spread[T](random)/2
	costs, bias := noise(random, rows*Vectors[T](cols)*width, 0, size), noise(random, cols, -size, 0)
	for c := cols; c%width != 0; c++ {
		bias[:c+1][c] = Max[T]() / 2
	}
	cost := func(r, c int) T { return costs[(c/width*rows+r)*width+c%width] }

	want := 0
	for c := range cols {
		if x, y := cost(0, c)+bias[c], cost(0, want)+bias[want]; x < y || x == y && c%width < want%width {
			want = c
		}
	}
	expect(t, "cheapest", []int{kernels.Cheapest(costs, rows*width, bias)}, []int{want})

	lanes := min(cols, width)
	rowSums, least, colSums := noise(random, rows, 0, size), noise(random, rows, -size, size), noise(random, lanes, 0, size)
	wantRowSums, wantLeast, wantColSums := slices.Clone(rowSums), slices.Clone(least), make([]T, lanes)
	for r := range rows {
		for c := range lanes {
			wantRowSums[r] += cost(r, c)
			wantColSums[c] += cost(r, c)
			wantLeast[r] = min(wantLeast[r], cost(r, c)+bias[c])
		}
	}
	kernels.FoldRows(rowSums, least, costs[:rows*width], bias[:lanes])
	kernels.SumColumns(colSums, costs[:rows*width])
	expect(t, "row sums", rowSums, wantRowSums)
	expect(t, "row minima", least, wantLeast)
	expect(t, "column sums", colSums, wantColSums)
}

func TestManhattan(t *testing.T) {
	onEveryPath(t, checkManhattan[int16], checkManhattan[int32], checkManhattan[int64])
}

func checkManhattan[T Lane](t *testing.T, path Path, random *rand.Rand) {
	const rows = 5
	slot := []int32{2, 0, 3, 1, 0, 4}
	width, lanes, size := Width[T](), 1+random.IntN(Width[T]()), spread[T](random)/8+1
	dense, norms := noise(random, 5*width, 0, size), noise[T](random, lanes, 0, 0)
	clear(dense[:width])
	for k, value := range dense {
		norms[:width][k%width] += value
	}

	var terms []Term
	spans, want := make([]Span, rows), make([]T, rows*width)
	for r := range spans {
		spans[r].Start = uint32(len(terms))
		for c, value := range noise(random, len(slot), 0, size) {
			if value *= T(random.IntN(2)); value != 0 {
				terms = append(terms, Term{Low: uint64(value), Index: int32(c)})
			}
			for l, other := range dense[int(slot[c])*width:][:lanes] {
				want[r*width+l] += max(value-other, other-value)
			}
		}
		spans[r].End = uint32(len(terms))
	}
	strip := Grow[T](nil, rows*width)
	TransportKernels[T](path).Manhattan(strip, spans, terms, slot, dense, norms)
	for r := range rows {
		expect(t, "distances", strip[r*width:][:lanes], want[r*width:][:lanes])
	}
}

func TestClock(t *testing.T) {
	onEveryPath(t, checkClock[int16, int16], checkClock[int32, int16], checkClock[int64, int16],
		checkClock[int32, int32], checkClock[int64, int32])
}

func checkClock[T Lane, S Time](t *testing.T, path Path, random *rand.Rand) {
	kernels, n := ClockKernels[T, S](path), 1+random.IntN(200)
	times := func(n int) []S {
		lanes := noise(random, n, Min[S]()/Tick, Max[S]()/Tick)
		for k := range lanes[:cap(lanes)] {
			lanes[:cap(lanes)][k] *= Tick
		}
		return lanes
	}
	a, b, origin, deltas := times(n), times(n), times(1)[0], times(3)
	limits := append(times(2), a[0]-origin) // One time lies right on a limit.
	slices.Sort(limits)
	inside := func(time S) bool { return time-origin < limits[1] }

	onlyA, onlyB := make([]uint64, (n+63)/64), make([]uint64, (n+63)/64)
	kernels.Straddle(onlyA, onlyB, a, b, origin, limits[1])
	for k := range n {
		expect(t, "straddle", []bool{onlyA[k/64]>>(k%64)&1 == 1, onlyB[k/64]>>(k%64)&1 == 1},
			[]bool{inside(a[k]) && !inside(b[k]), inside(b[k]) && !inside(a[k])})
	}

	x, delta := noise(random, n, Min[T]()/2, Max[T]()/2), -spread[T](random)
	wantX, wantA := slices.Clone(x), slices.Clone(a)
	for k, time := range a {
		if inside(time) {
			wantX[k] += delta
		}
		if w := slices.IndexFunc(limits, func(limit S) bool { return time-origin < limit }); w >= 0 {
			wantA[k] += deltas[w]
		}
	}
	kernels.AddInside(x, a, origin, limits[1], delta)
	kernels.Displace(a, origin, limits[0], deltas[0], limits[1], deltas[1], limits[2], deltas[2])
	expect(t, "add inside", x, wantX)
	expect(t, "displace", a, wantA)
}

func TestGrid(t *testing.T) {
	onEveryPath(t, func(t *testing.T, path Path, random *rand.Rand) {
		kernels, rows, lanes := GridKernels(path), 1+random.IntN(5), 1+random.IntN(8)
		x := make([]float64, rows*lanes)
		for k := range x {
			x[k] = random.NormFloat64()
		}
		least, greatest := kernels.Range(x)
		expect(t, "range", []float64{least, greatest}, []float64{slices.Min(x), slices.Max(x)})

		strip, want := noise[int64](random, rows*8, 1, 9), make([]int64, rows*8)
		for k, v := range x {
			want[k/lanes*8+k%lanes] = int64(math.RoundToEven(min(v/4-least/4, 0.5) * 0x1p50))
		}
		kernels.Round(strip, x, lanes, lanes, 0.25, least/4, 0.5, 0x1p20, 0x1p30)
		expect(t, "round", strip, want)

		x[random.IntN(len(x))] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[random.IntN(3)]
		least, greatest = kernels.Range(x)
		expect(t, "is NaN", []bool{math.IsNaN(least), math.IsNaN(greatest)}, []bool{true, true})
	})
}

func TestChoosePath(t *testing.T) {
	laptop := []Path{Portable, AVX2}
	for request, want := range map[string]Path{"": AVX2, "portable": Portable, " AVX2 ": AVX2} {
		if got, err := choose(request, laptop); got != want || err != nil {
			t.Errorf("choose(%q) = %v, %v; want %v", request, got, err, want)
		}
	}
	for _, request := range []string{"avx512", "neon"} {
		if _, err := choose(request, laptop); err == nil {
			t.Errorf("choose(%q) did not fail", request)
		}
	}
}
