package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// normal returns n normal deviates, with more in the spare capacity.
func normal[T Real](random *rand.Rand, n int) []T {
	x := Grow[T](nil, n)
	for k := range x[:cap(x)] {
		x[:cap(x)][k] = T(random.NormFloat64())
	}
	return x
}

// expectNear compares whole capacities, so it also catches a write past the end.
func expectNear[T Real](t *testing.T, what string, got, want []T) {
	t.Helper()
	tolerance := 1e-13
	if Width[T]() == Width[float32]() {
		tolerance = 1e-4
	}
	for k, w := range want {
		if g := got[:cap(got)][k]; !(math.Abs(float64(g-w)) <= tolerance*(1+math.Abs(float64(w)))) {
			t.Fatalf("%s of %T: element %d of %d is %v, want %v", what, got, k, len(got), g, w)
		}
	}
}

func whole[T any](x []T) []T { return slices.Clone(x[:cap(x)]) }

func TestFlat(t *testing.T) { onEveryPath(t, checkFlat[float32], checkFlat[float64]) }

func checkFlat[T Real](t *testing.T, path Path, random *rand.Rand) {
	kernels, n := FlatKernels[T](path), 1+random.IntN(50)
	x, y := normal[T](random, n), normal[T](random, n)
	check := func(what string, run func(dst []T), element func(old, x, y T) T) {
		dst := normal[T](random, n)
		want := whole(dst)
		for k := range n {
			want[k] = element(dst[k], x[k], y[k])
		}
		run(dst)
		expectNear(t, what, dst, want)
	}
	check("multiply", func(dst []T) { kernels.Multiply(dst, x, y, 3) }, func(_, x, y T) T { return 3 * x * y })
	check("add products", func(dst []T) { kernels.AddProducts(dst, x, y) }, func(old, x, y T) T { return old + x*y })
	check("add capped", func(dst []T) { kernels.AddCapped(dst, x, 3, 0.5) }, func(old, x, _ T) T { return old + min(3*x, 0.5) })
	check("scale", func(dst []T) { kernels.Scale(dst, x, 3) }, func(_, x, _ T) T { return 3 * x })
	check("mix", func(dst []T) { kernels.Mix(dst, x, 2, 3) }, func(old, x, _ T) T { return 2*old + 3*x })
	check("rectify", func(dst []T) { kernels.Rectify(dst, x, y, 0.25) }, func(_, x, y T) T {
		return map[bool]T{true: x, false: x / 4}[y > 0]
	})
	check("divide", func(dst []T) {
		greatest := kernels.Divide(dst, x, y)
		expect(t, "greatest", []T{greatest}, []T{max(slices.Max(dst), 0)})
	}, func(_, x, y T) T { return x / max(y, Tiny[T]()) })
	expectNear(t, "dot", []T{kernels.Dot(x, y)}, []T{dot(x, y)})
	value, gradient, mean, square := normal[T](random, n), slices.Clone(x), slices.Clone(y), make([]T, n)
	multiply(square, y, y, 1)
	want := whole(value)
	for k := range n {
		g := 2*x[k] + value[k]/2
		want[k] -= 0.25 * (0.9*y[k] + 0.1*g) / (T(math.Sqrt(float64(0.999*square[k]+0.001*g*g))) + 0.125)
	}
	kernels.Adam(value, gradient, mean, square, 2, 0.5, 0.25, 0.125)
	expectNear(t, "adam", value, want)
	expect(t, "gradient", gradient, make([]T, n))
}

func TestExp(t *testing.T) { onEveryPath(t, checkExp[float32], checkExp[float64]) }

func checkExp[T Real](t *testing.T, path Path, random *rand.Rand) {
	floor := math.Log(float64(Tiny[T]()))
	x := []T{T(math.Inf(-1)), T(floor - 1), 0, T(floor * random.Float64()), T(random.NormFloat64())}
	got := make([]T, len(x))
	FlatKernels[T](path).Exp(got, x)
	expect(t, "exp", got[:3], []T{0, 0, 1})
	tolerance := map[int]float64{Width[float32](): 3e-7, Width[float64](): 5e-16}[Width[T]()]
	for k := 3; k < len(x); k++ {
		if want := math.Exp(float64(x[k])); math.Abs(float64(got[k])/want-1) > tolerance {
			t.Fatalf("exp(%v) = %v, want %v", x[k], got[k], want)
		}
	}
}

func TestLines(t *testing.T) { onEveryPath(t, checkLines[float32], checkLines[float64]) }

func checkLines[T Real](t *testing.T, path Path, random *rand.Rand) {
	kernels, width, joined := LineKernels[T](path), Quarter[T](), random.IntN(2) == 0
	rows, length := 1+random.IntN(10), (1+random.IntN(4))*Width[T]()
	matrix, byCol, byRow := normal[T](random, rows*length), normal[T](random, length), normal[T](random, 2*rows*width)

	dots, maxima := normal[T](random, rows*width), normal[T](random, rows*width)
	wantDots, wantMaxima, wantCols, wantMatrix := whole(dots), whole(maxima), whole(byCol), whole(matrix)
	for k := range rows * width {
		wantDots[k], wantMaxima[k] = 0, T(math.Inf(-1))
		for c, x := range matrix[k/width*length:][:length] {
			if joined || c%width == k%width {
				wantDots[k], wantMaxima[k] = wantDots[k]+x*byCol[c], max(wantMaxima[k], x)
			}
		}
	}
	for k, x := range matrix {
		r, c := k/length, k%length
		wantCols[c] += x * byRow[2*r*width+c%width]
		for other := range rows {
			wantMatrix[k] = min(x-matrix[other*length+c], map[bool]T{true: 0, false: wantMatrix[k]}[other == 0])
		}
		wantMatrix[k] -= byRow[r*width+c%width]
	}
	kernels.RowDots(dots, matrix, byCol, joined)
	kernels.RowMaxima(maxima, matrix, length, joined)
	kernels.ColDots(byCol, matrix, byRow, rows, 2*width)
	kernels.SubtractColMaxima(matrix, length)
	kernels.SubtractByRow(byRow[:rows*width], matrix, length)
	expectNear(t, "row dots", dots, wantDots)
	expectNear(t, "row maxima", maxima, wantMaxima)
	expectNear(t, "column dots", byCol, wantCols)
	expectNear(t, "subtractions", matrix, wantMatrix[:len(matrix)])
}

func TestPickedRows(t *testing.T) { onEveryPath(t, checkPicked[float32], checkPicked[float64]) }

func checkPicked[T Real](t *testing.T, path Path, random *rand.Rand) {
	kernels, length, joined := LineKernels[T](path), (1+random.IntN(4))*Width[T](), random.IntN(2) == 0
	matrix, byCol := normal[T](random, 9*length), normal[T](random, length)
	var picks []int32
	var gathered []T
	for range random.IntN(12) {
		row := random.IntN(9)
		picks, gathered = append(picks, int32(row)), append(gathered, matrix[row*length:][:length]...)
	}
	byRow := normal[T](random, len(picks)*Quarter[T]())
	wantRows, wantCols := whole(byRow), whole(byCol)
	kernels.RowDots(wantRows[:len(byRow)], gathered, byCol, joined)
	kernels.ColDots(wantCols[:length], gathered, wantRows, len(picks), Quarter[T]())
	kernels.PickedRowDots(byRow, matrix, byCol, picks, joined)
	kernels.PickedColDots(byCol, matrix, byRow, picks, Quarter[T]())
	expectNear(t, "row dots", byRow, wantRows)
	expectNear(t, "column dots", byCol, wantCols)

	clear(wantCols[:length])
	for k, x := range gathered {
		wantCols[k%length] += x
	}
	for k := range picks {
		picks[k] += 100
	}
	kernels.SumRows(byCol, matrix, picks, 100)
	expectNear(t, "sum", byCol, wantCols)
}

func TestProduct(t *testing.T) { onEveryPath(t, checkProduct[float32], checkProduct[float64]) }

func checkProduct[T Real](t *testing.T, path Path, random *rand.Rand) {
	matrix := func(rows, cols int) Matrix[T] {
		return Dense(rows, cols+3, normal[T](random, rows*(cols+3))).Block(0, rows, 0, cols)
	}
	kernels, transposed, add := TileKernels[T](path), random.IntN(2) == 0, random.IntN(2) == 0
	rows, cols, depth := 1+random.IntN(18), 1+random.IntN(70), []int{1, 2, 9, 17, 40, 520}[random.IntN(6)*random.IntN(6)/5]
	a, b, c, aT := matrix(rows, depth), matrix(depth, cols), matrix(rows, cols), matrix(depth, rows)
	var live []int32
	for j := range depth {
		kept := random.IntN(2 * rows) // One row has a value there, or none, or all.
		for i := 0; j%3 > 0 && i < rows; i++ {
			if i != kept {
				a.Row(i)[j] *= 0
			}
		}
		if j%3 == 0 || kept < rows {
			live = append(live, int32(j))
		}
	}
	picks := make([]int32, depth)
	expect(t, "columns", kernels.NonZeroColumns(picks, a), live)
	want := whole(c.Data)
	for i := range rows {
		if !add {
			clear(want[i*c.Stride:][:cols])
		}
		for k, x := range a.Row(i) {
			mix(want[i*c.Stride:][:cols], b.Row(k), 1, x)
		}
	}
	if transposed {
		kernels.Transpose(aT, a)
		a = aT
	}
	if !transposed && random.IntN(2) == 0 {
		kernels.SparseProduct(c, a, b, add, picks)
	} else {
		kernels.Product(c, a, b, transposed, add)
	}
	expectNear(t, "product", c.Data, want)
}

// BenchmarkProduct times the shapes of WGDL's encoder; benchmarks/product.py puts NumPy beside it.
func BenchmarkProduct(b *testing.B) {
	random, kernels := rand.New(rand.NewPCG(1, 2)), TileKernels[float32](Active())
	for _, shape := range [][3]int{{960, 512, 256}, {30, 512, 256}, {30, 256, 512}, {960, 256, 32}, {100, 34, 600}} {
		m, k, n := shape[0], shape[1], shape[2]
		x, y, z := Dense(m, k, normal[float32](random, m*k)), Dense(k, n, normal[float32](random, k*n)), Dense(m, n, normal[float32](random, m*n))
		b.Run(fmt.Sprintf("%dx%dx%d", m, k, n), func(b *testing.B) {
			for b.Loop() {
				kernels.Product(z, x, y, false, false)
			}
		})
	}
}

func TestGaps(t *testing.T) {
	onEveryPath(t, func(t *testing.T, path Path, random *rand.Rand) {
		n, dimensions := 1+random.IntN(30), 1+random.IntN(5)
		length := Vectors[float64](n) * Width[float64]()
		point, matrix := normal[float64](random, dimensions), normal[float64](random, dimensions*length)
		for power, add := range []GapAdder{GapKernels(path).Absolute, GapKernels(path).Squared} {
			dst := normal[float64](random, n)
			want := whole(dst)
			for k := range n * dimensions {
				want[k%n] += 3 * math.Pow(math.Abs(point[k/n]-matrix[k/n*length+k%n]), float64(power+1))
			}
			add(dst, point, matrix, 3)
			expectNear(t, "gaps", dst, want)
		}
	})
}
