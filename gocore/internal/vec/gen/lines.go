package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// eachRow emits body for groups of rows of a matrix: first in fours, which
// share their loads and overlap their latencies, then one at a time.
func eachRow(m reals, rows, length Register, body func(name string, starts []Register)) {
	matrix := base("matrix")
	for _, group := range []int{4, 1} {
		name := fmt.Sprint("rows", group)
		consume(name, rows, group, func() {
			starts := make([]Register, group)
			for r := range starts {
				starts[r] = GP64()
				MOVQ(matrix, starts[r])
				LEAQ(m.lane(matrix, length), matrix)
			}
			body(name, starts)
		})
	}
}

func rowCount(m reals) Register {
	rows := length("byRow")
	SHRQ(m.widthShift(), rows)
	return rows
}

// foldAlongRows stores, for each row, what fold makes of its vectors.
func foldAlongRows(m reals, length Register, join binary, first func(row Register) vector, fold func(results []vector, starts []Register, c Register)) {
	byRow, joined := base("byRow"), Load(Param("joined"), GP8())
	eachRow(m, rowCount(m), length, func(name string, starts []Register) {
		results := make([]vector, len(starts))
		for r := range results {
			results[r] = first(starts[r])
		}
		repeat(name+"Col", length, m.width(), func(c GPVirtual) { fold(results, starts, c) })
		TESTB(joined, joined)
		JZ(LabelRef(name + "Store"))
		for _, result := range results {
			m.move(result, m.reduce(join, result))
		}
		Label(name + "Store")
		for _, result := range results {
			m.move(m.at(Mem{Base: byRow}), result)
			ADDQ(U8(vectorBytes), byRow)
		}
	})
	m.ret()
}

func rowDots(m reals) string {
	name := m.kernel("rowDots", "func(byRow, matrix, byCol []$T, joined bool)")
	byCol := base("byCol")
	zero := func(Register) vector { return m.zero() }
	foldAlongRows(m, length("byCol"), m.add, zero, func(sums []vector, starts []Register, c Register) {
		x := m.load(m.lane(byCol, c))
		for r, sum := range sums {
			m.addProduct(sum, x, m.at(m.lane(starts[r], c)))
		}
	})
	return name
}

func rowMaxima(m reals) string {
	name := m.kernel("rowMaxima", "func(byRow, matrix []$T, length int, joined bool)")
	first := func(row Register) vector { return m.load(Mem{Base: row}) }
	foldAlongRows(m, word("length"), m.max, first, func(maxima []vector, starts []Register, c Register) {
		for r, greatest := range maxima {
			m.max(greatest, greatest, m.at(m.lane(starts[r], c)))
		}
	})
	return name
}

func colDots(m reals) string {
	name := m.kernel("colDots", "func(byCol, matrix, byRow []$T, rows, stride int)")
	byCol, byRow, stride, length := base("byCol"), base("byRow"), word("stride"), length("byCol")
	eachRow(m, word("rows"), length, func(name string, starts []Register) {
		factors := make([]vector, len(starts))
		for r := range factors {
			factors[r] = m.load(Mem{Base: byRow})
			LEAQ(m.lane(byRow, stride), byRow)
		}
		repeat(name+"Col", length, m.width(), func(c GPVirtual) {
			sum := m.load(m.lane(byCol, c))
			for r, factor := range factors {
				m.addProduct(sum, factor, m.at(m.lane(starts[r], c)))
			}
			m.move(m.at(m.lane(byCol, c)), sum)
		})
	})
	m.ret()
	return name
}

func subtractColMaxima(m reals) string {
	name := m.kernel("subtractColMaxima", "func(matrix []$T, length int)")
	matrix, size, length := base("matrix"), length("matrix"), word("length")
	down := func(name string, c Register, body func(Mem)) {
		at := GP64()
		MOVQ(c, at)
		Label(name)
		body(m.lane(matrix, at))
		ADDQ(length, at)
		CMPQ(at, size)
		JLT(LabelRef(name))
	}
	repeat("col", length, m.width(), func(c GPVirtual) {
		greatest := m.load(m.lane(matrix, c))
		down("find", c, func(cell Mem) { m.max(greatest, greatest, m.at(cell)) })
		down("subtract", c, func(cell Mem) { m.move(m.at(cell), m.sub(m.fresh(), m.load(cell), greatest)) })
	})
	m.ret()
	return name
}

func subtractByRow(m reals) string {
	name := m.kernel("subtractByRow", "func(byRow, matrix []$T, length int)")
	byRow, matrix, n := base("byRow"), base("matrix"), word("length")
	repeat("row", length("byRow"), m.width(), func(r GPVirtual) {
		value := m.load(m.lane(byRow, r))
		repeat("col", n, m.width(), func(c GPVirtual) {
			m.move(m.at(m.lane(matrix, c)), m.sub(m.fresh(), m.load(m.lane(matrix, c)), value))
		})
		LEAQ(m.lane(matrix, n), matrix)
	})
	m.ret()
	return name
}
