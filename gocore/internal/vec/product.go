package vec

import (
	"math/bits"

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
	picked  [][tileRows]pickedTile[T]

	// nonZeros has a bit for each of 64 columns, set unless the column is zero in all the rows.
	nonZeros func(x *T, stride, rows int) uint64

	// transpose turns a row of square blocks of src, each half a vector wide, into a column of dst.
	transpose func(dst *T, dstStride int, src *T, srcStride, blocks int)
}

// A tile sets, or with add adds to, a block of c, whose last vector has only that many lanes.
type tile[T Real] func(c *T, cStride int, a *T, aRowStep, aColStep int, b *T, bStride, depth, lanes int, add bool)

// A pickedTile is a tile that reads only some columns of a, and those rows of b.
type pickedTile[T Real] func(c *T, cStride int, a *T, aRowStep int, b *T, bStride int, picks []int32, lanes int, add bool)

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
			vectors, lanes := t.cover(c.Cols - j)
			for i := 0; i < c.Rows; i += tileRows {
				t.product[vectors-1][min(tileRows, c.Rows-i)-1](
					&c.Data[i*c.Stride+j], c.Stride, &a.Data[i*rowStep+k*colStep], rowStep, colStep,
					&b.Data[k*b.Stride+j], b.Stride, min(slab, b.Rows-k), lanes, add || k > 0)
			}
		}
	}
}

// cover returns the width of the first tile over that many columns, and the lanes of its last vector.
func (t Tiles[T]) cover(cols int) (vectors, lanes int) {
	vectors = min(len(t.product), Vectors[T](cols))
	return vectors, min(Width[T](), cols-(vectors-1)*Width[T]())
}

// SparseProduct is Product for an a that is not transposed and has many zeros, as after ReLU.
// It skips the columns that are zero throughout a tile. picks is scratch space for a row of a.
func (t Tiles[T]) SparseProduct(c, a, b Matrix[T], add bool, picks []int32) {
	if t.product == nil {
		gonumProduct(c, a, b, false, add) // It skips zeros too.
		return
	}
	for i := 0; i < c.Rows; i += tileRows {
		rows := min(tileRows, c.Rows-i)
		picks = t.NonZeroColumns(picks, a.Band(i, i+rows))
		for j := 0; j < c.Cols; j += len(t.product) * Width[T]() {
			vectors, lanes := t.cover(c.Cols - j)
			t.picked[vectors-1][rows-1](&c.Data[i*c.Stride+j], c.Stride, &a.Data[i*a.Stride], a.Stride, &b.Data[j], b.Stride, picks, lanes, add)
		}
	}
}

// NonZeroColumns lists those of m in the memory of list, which must have room for all.
func (t Tiles[T]) NonZeroColumns(list []int32, m Matrix[T]) []int32 {
	list, n := list[:m.Cols], 0
	for j := 0; j < m.Cols; j += 64 {
		cols := min(m.Cols-j, 64)
		var word uint64
		if t.nonZeros != nil {
			word = t.nonZeros(&m.Data[j], m.Stride, m.Rows) & (1<<cols - 1)
		} else {
			word = nonZeros(m.Block(0, m.Rows, j, j+cols))
		}
		n += setBits(list[n:], word, j)
	}
	return list[:n]
}

func nonZeros[T Real](m Matrix[T]) (word uint64) {
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			if x != 0 {
				word |= 1 << j
			}
		}
	}
	return word
}

//go:noinline
func setBits(list []int32, word uint64, first int) (n int) {
	for ; word != 0; word, n = word&(word-1), n+1 {
		list[n] = int32(first + bits.TrailingZeros64(word))
	}
	return n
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
