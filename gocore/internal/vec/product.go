package vec

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// A Matrix is stored row by row. Its Data must come from [Grow], or lie within such a slice.
type Matrix[T Real] struct {
	Rows, Cols, Stride int
	Data               []T
}

// Dense returns a Matrix with no gaps between its rows.
func Dense[T Real](rows, cols int, data []T) Matrix[T] {
	return Matrix[T]{rows, cols, cols, data[:rows*cols]}
}

// Row returns row i.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Band returns the rows from top up to bottom.
func (m Matrix[T]) Band(top, bottom int) Matrix[T] { return m.Block(top, bottom, 0, m.Cols) }

// Block returns a part of the matrix, which must not be empty.
func (m Matrix[T]) Block(top, bottom, left, right int) Matrix[T] {
	return Matrix[T]{bottom - top, right - left, m.Stride, m.Data[top*m.Stride+left : (bottom-1)*m.Stride+right]}
}

// Tiles is the set of kernels behind matrix products.
type Tiles[T Real] struct {
	product [][tileRows]tile[T] // By its width in vectors, then its height, both less one.

	// transpose turns a row of square blocks of src, each half a vector wide, into a column of dst.
	transpose func(dst *T, dstStride int, src *T, srcStride, blocks int)
}

// A tile sets, or with add adds to, a block of c, whose last vector has only that many lanes.
type tile[T Real] func(c *T, cStride int, a *T, aRowStep, aColStep int, b *T, bStride, depth, lanes int, add bool)

// tileRows fills the registers: 6 rows of two YMM or four ZMM accumulators.
const tileRows = 6

// TileKernels returns the kernels of a path that the CPU supports.
func TileKernels[T Real](path Path) Tiles[T] { return nativeOr(path, Tiles[T]{}) }

// Product sets c to a b, or to aᵀ b if transposed; with add it adds that to c.
// It uses one thread, and each element's value does not depend on the shape of c.
func (t Tiles[T]) Product(c, a, b Matrix[T], transposed, add bool) {
	if t.product == nil {
		gonumProduct(c, a, b, transposed, add)
		return
	}
	rowStep, colStep := a.Stride, 1
	if transposed {
		rowStep, colStep = 1, a.Stride
	}
	width := Width[T]()
	// A slab of b, as deep as this and one tile wide, stays in the first-level cache.
	slab := (32 << 10) / (len(t.product) * Bytes)
	for k := 0; k < b.Rows; k += slab {
		for j := 0; j < c.Cols; j += len(t.product) * width {
			vectors := min(len(t.product), Vectors[T](c.Cols-j))
			lanes := min(width, c.Cols-j-(vectors-1)*width)
			for i := 0; i < c.Rows; i += tileRows {
				t.product[vectors-1][min(tileRows, c.Rows-i)-1](
					&c.Data[i*c.Stride+j], c.Stride, &a.Data[i*rowStep+k*colStep], rowStep, colStep,
					&b.Data[k*b.Stride+j], b.Stride, min(slab, b.Rows-k), lanes, add || k > 0)
			}
		}
	}
}

func gonumProduct[T Real](c, a, b Matrix[T], transposed, add bool) {
	const side = 64 // gonum starts goroutines of its own for a larger block.
	op, rowStep, keep := blas.NoTrans, a.Stride, T(0)
	if transposed {
		op, rowStep = blas.Trans, 1
	}
	if add {
		keep = 1
	}
	gemm := any(gonum.Implementation{}.Sgemm)
	if Width[T]() == Width[float64]() {
		gemm = gonum.Implementation{}.Dgemm
	}
	for i := 0; i < c.Rows; i += side {
		for j := 0; j < c.Cols; j += 3 * side {
			gemm.(func(_, _ blas.Transpose, _, _, _ int, _ T, _ []T, _ int, _ []T, _ int, _ T, _ []T, _ int))(
				op, blas.NoTrans, min(side, c.Rows-i), min(3*side, c.Cols-j), b.Rows,
				1, a.Data[i*rowStep:], a.Stride, b.Data[j:], b.Stride, keep, c.Data[i*c.Stride+j:], c.Stride)
		}
	}
}

// Transpose sets dst to the transpose of src.
func (t Tiles[T]) Transpose(dst, src Matrix[T]) {
	side := Width[T]() / 2
	if t.transpose == nil || src.Rows < side || src.Cols < 2*side {
		for i := range src.Rows {
			for j, value := range src.Row(i) {
				dst.Data[j*dst.Stride+i] = value
			}
		}
		return
	}
	// A cache line of src at a time, filling whole lines of dst in turn. The last blocks overlap their neighbours.
	for left := 0; left < src.Cols; left += 2 * side {
		for top := 0; top < src.Rows; top += side {
			i, j := min(top, src.Rows-side), min(left, src.Cols-2*side)
			t.transpose(&dst.Data[j*dst.Stride+i], dst.Stride, &src.Data[i*src.Stride+j], src.Stride, 2)
		}
	}
}
