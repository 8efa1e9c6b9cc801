package vec

import "slices"

// Lines is the set of kernels on the rows and columns of a matrix of vectors.
// A parameter "by column" is as long as a row of the matrix, and one "by row"
// has a vector for each row.
//
// The lanes may be separate matrices of one shape. With joined they are instead
// further columns of one matrix, and each value by row is repeated in all lanes.
type Lines[T Real] struct {
	// RowDots sets byRow to the sums of matrix * byCol along the rows.
	RowDots func(byRow, matrix, byCol []T, joined bool)

	// ColDots adds to byCol the sums of matrix * byRow down the columns. Here
	// byRow's vectors lie stride lanes apart, so rows gives their number.
	ColDots func(byCol, matrix, byRow []T, rows, stride int)

	// RowMaxima sets byRow to the greatest of each row, which is length lanes long.
	RowMaxima func(byRow, matrix []T, length int, joined bool)

	// SubtractColMaxima subtracts from each column its greatest.
	SubtractColMaxima func(matrix []T, length int)

	// SubtractByRow subtracts byRow from each row.
	SubtractByRow func(byRow, matrix []T, length int)
}

// LineKernels returns the kernels of a path that the CPU supports.
func LineKernels[T Real](path Path) Lines[T] {
	return nativeOr(path, Lines[T]{rowDots[T], colDots[T], rowMaxima[T], subtractColMaxima[T], subtractByRow[T]})
}

func fill[T any](s []T, value T) {
	for k := range s {
		s[k] = value
	}
}

func rowDots[T Real](byRow, matrix, byCol []T, joined bool) {
	for sums := range slices.Chunk(byRow, Width[T]()) {
		if joined {
			fill(sums, dot(byCol, matrix))
		} else {
			clear(sums)
			for c := 0; c < len(byCol); c += Width[T]() {
				addProducts(sums, matrix[c:], byCol[c:])
			}
		}
		matrix = matrix[len(byCol):]
	}
}

func colDots[T Real](byCol, matrix, byRow []T, rows, stride int) {
	for r := range rows {
		for c := 0; c < len(byCol); c += Width[T]() {
			addProducts(byCol[c:][:Width[T]()], matrix[r*len(byCol)+c:], byRow[r*stride:])
		}
	}
}

func rowMaxima[T Real](byRow, matrix []T, length int, joined bool) {
	for greatest := range slices.Chunk(byRow, Width[T]()) {
		copy(greatest, matrix)
		for c, x := range matrix[:length] {
			greatest[c%Width[T]()] = max(greatest[c%Width[T]()], x)
		}
		if matrix = matrix[length:]; joined {
			fill(greatest, slices.Max(greatest))
		}
	}
}

func subtractColMaxima[T Real](matrix []T, length int) {
	for c, greatest := range matrix[:length] {
		for at := c; at < len(matrix); at += length {
			greatest = max(greatest, matrix[at])
		}
		for at := c; at < len(matrix); at += length {
			matrix[at] -= greatest
		}
	}
}

func subtractByRow[T Real](byRow, matrix []T, length int) {
	for values := range slices.Chunk(byRow, Width[T]()) {
		for c := range matrix[:length] {
			matrix[c] -= values[c%Width[T]()]
		}
		matrix = matrix[length:]
	}
}
