package vec

import "slices"

// Lines is the set of kernels on the rows and columns of matrices of one shape,
// interleaved so that a quarter of a vector holds one cell of each. Rows are
// whole vectors. A parameter "by column" is as long as a row, and one "by row"
// has a quarter for each row.
//
// With joined there is instead one plain matrix, and each value by row fills its quarter.
type Lines[T Real] struct {
	// RowDots sets byRow to the sums of matrix * byCol along the rows.
	RowDots func(byRow, matrix, byCol []T, joined bool)

	// ColDots adds to byCol the sums of matrix * byRow down the columns. Here
	// byRow's quarters lie stride lanes apart, so rows gives their number.
	ColDots func(byCol, matrix, byRow []T, rows, stride int)

	// PickedRowDots and PickedColDots are the same on some rows of the matrix. byRow follows the picks.
	PickedRowDots func(byRow, matrix, byCol []T, picks []int32, joined bool)
	PickedColDots func(byCol, matrix, byRow []T, picks []int32, stride int)

	// SumRows sets byCol to the sum of the picked rows, which are numbered from first.
	SumRows func(byCol, matrix []T, picks []int32, first int)

	// RowMaxima sets byRow to the greatest of each row, which is length lanes long.
	RowMaxima func(byRow, matrix []T, length int, joined bool)

	// SubtractColMaxima subtracts from each column its greatest.
	SubtractColMaxima func(matrix []T, length int)

	// SubtractByRow subtracts byRow from each row.
	SubtractByRow func(byRow, matrix []T, length int)
}

// LineKernels returns the kernels of a path that the CPU supports.
func LineKernels[T Real](path Path) Lines[T] {
	return nativeOr(path, Lines[T]{
		rowDots[T], colDots[T], pickedRowDots[T], pickedColDots[T], sumRows[T], rowMaxima[T], subtractColMaxima[T], subtractByRow[T],
	})
}

func fill[T any](s []T, value T) {
	for k := range s {
		s[k] = value
	}
}

func rowDots[T Real](byRow, matrix, byCol []T, joined bool) {
	for sums := range slices.Chunk(byRow, Quarter[T]()) {
		var a, b, c, d T
		for k, row := 0, matrix[:len(byCol)]; k < len(row); k += 4 {
			x, y := (*[4]T)(row[k:]), (*[4]T)(byCol[k:])
			a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
		}
		switch matrix = matrix[len(byCol):]; {
		case joined:
			fill(sums, a+b+c+d)
		case len(sums) == 2:
			sums[0], sums[1] = a+c, b+d
		default:
			*(*[4]T)(sums) = [4]T{a, b, c, d}
		}
	}
}

func colDots[T Real](byCol, matrix, byRow []T, rows, stride int) {
	for r := range rows {
		factors := byRow[r*stride:]
		a, b, c, d := factors[0], factors[1], factors[2%Quarter[T]()], factors[3%Quarter[T]()]
		for k, row := 0, matrix[r*len(byCol):][:len(byCol)]; k < len(row); k += 4 {
			x, y := (*[4]T)(row[k:]), (*[4]T)(byCol[k:])
			y[0], y[1], y[2], y[3] = y[0]+a*x[0], y[1]+b*x[1], y[2]+c*x[2], y[3]+d*x[3]
		}
	}
}

func pickedRowDots[T Real](byRow, matrix, byCol []T, picks []int32, joined bool) {
	for k, row := range picks {
		rowDots(byRow[k*Quarter[T]():][:Quarter[T]()], matrix[int(row)*len(byCol):], byCol, joined)
	}
}

func pickedColDots[T Real](byCol, matrix, byRow []T, picks []int32, stride int) {
	for k, row := range picks {
		colDots(byCol, matrix[int(row)*len(byCol):], byRow[k*stride:], 1, 0)
	}
}

func sumRows[T Real](byCol, matrix []T, picks []int32, first int) {
	clear(byCol)
	for _, row := range picks {
		mix(byCol, matrix[(int(row)-first)*len(byCol):], 1, 1)
	}
}

func rowMaxima[T Real](byRow, matrix []T, length int, joined bool) {
	for greatest := range slices.Chunk(byRow, Quarter[T]()) {
		copy(greatest, matrix)
		for c, x := range matrix[:length] {
			greatest[c%Quarter[T]()] = max(greatest[c%Quarter[T]()], x)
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
	for values := range slices.Chunk(byRow, Quarter[T]()) {
		for c := range matrix[:length] {
			matrix[c] -= values[c%Quarter[T]()]
		}
		matrix = matrix[length:]
	}
}
