package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A rowSource emits what puts the address of the next row in a register.
type rowSource func(start Register)

func everyRow(m reals, length Register) rowSource {
	matrix := base("matrix")
	return func(start Register) {
		MOVQ(matrix, start)
		LEAQ(m.lane(matrix, length), matrix)
	}
}

func pickedRows(m reals, length Register) rowSource {
	matrix, picks := base("matrix"), base("picks")
	return func(start Register) {
		MOVLQSX(Mem{Base: picks}, start)
		ADDQ(U8(4), picks)
		IMULQ(length, start)
		LEAQ(m.lane(matrix, start), start)
	}
}

// eachRow emits body for groups of rows of a matrix: first in fours, which
// share their loads and overlap their latencies, then one at a time.
func eachRow(next rowSource, rows Register, body func(name string, starts []Register)) {
	for _, group := range []int{4, 1} {
		name := fmt.Sprint("rows", group)
		consume(name, rows, group, func() {
			starts := make([]Register, group)
			for r := range starts {
				starts[r] = GP64()
				next(starts[r])
			}
			body(name, starts)
		})
	}
}

func rowCount(m reals) Register {
	rows := length("byRow")
	SHRQ(m.widthShift()-2, rows)
	return rows
}

// foldAlongRows stores, for each row, what fold makes of its vectors.
func foldAlongRows(m reals, next rowSource, length Register, join binary, first func(row Register) vector, fold func(results []vector, starts []Register, c Register)) {
	byRow, joined := base("byRow"), Load(Param("joined"), GP8())
	eachRow(next, rowCount(m), func(name string, starts []Register) {
		results := make([]vector, len(starts))
		for r := range results {
			results[r] = first(starts[r])
		}
		repeat(name+"Col", length, m.width(), func(c GPVirtual) { fold(results, starts, c) })
		last := len(results) - 1
		quarters := m.reduceAcrossQuarters(join, [4]vector{results[0], results[min(1, last)], results[min(2, last)], results[last]})
		TESTB(joined, joined)
		JZ(LabelRef(name + "Store"))
		m.reduceWithinQuarters(join, quarters)
		Label(name + "Store")
		if last == 0 {
			VMOVUPS(low(quarters), Mem{Base: byRow})
		} else {
			m.move(m.at(Mem{Base: byRow}), quarters)
		}
		ADDQ(U8(len(results)*quarterBytes), byRow)
	})
	m.ret()
}

func rowDots(m reals) string {
	name := m.kernel("rowDots", "func(byRow, matrix, byCol []$T, joined bool)")
	sumAlongRows(m, everyRow)
	return name
}

func pickedRowDots(m reals) string {
	name := m.kernel("pickedRowDots", "func(byRow, matrix, byCol []$T, picks []int32, joined bool)")
	sumAlongRows(m, pickedRows)
	return name
}

func sumAlongRows(m reals, source func(reals, Register) rowSource) {
	byCol, length := base("byCol"), length("byCol")
	zero := func(Register) vector { return m.zero() }
	foldAlongRows(m, source(m, length), length, m.add, zero, func(sums []vector, starts []Register, c Register) {
		x := m.load(m.lane(byCol, c))
		for r, sum := range sums {
			m.addProduct(sum, x, m.at(m.lane(starts[r], c)))
		}
	})
}

func rowMaxima(m reals) string {
	name := m.kernel("rowMaxima", "func(byRow, matrix []$T, length int, joined bool)")
	first := func(row Register) vector { return m.load(Mem{Base: row}) }
	length := word("length")
	foldAlongRows(m, everyRow(m, length), length, m.max, first, func(maxima []vector, starts []Register, c Register) {
		for r, greatest := range maxima {
			m.max(greatest, greatest, m.at(m.lane(starts[r], c)))
		}
	})
	return name
}

func colDots(m reals) string {
	name := m.kernel("colDots", "func(byCol, matrix, byRow []$T, rows, stride int)")
	sumDownColumns(m, everyRow, word("rows"), word("stride"))
	return name
}

func pickedColDots(m reals) string {
	name := m.kernel("pickedColDots", "func(byCol, matrix, byRow []$T, picks []int32, stride int)")
	sumDownColumns(m, pickedRows, length("picks"), word("stride"))
	return name
}

func sumDownColumns(m reals, source func(reals, Register) rowSource, rows, stride Register) {
	byCol, byRow, length := base("byCol"), base("byRow"), length("byCol")
	eachRow(source(m, length), rows, func(name string, starts []Register) {
		factors := make([]vector, len(starts))
		for r := range factors {
			factors[r] = m.broadcastQuarter(Mem{Base: byRow})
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
}

func sumRows(m reals) string {
	name := m.kernel("sumRows", "func(byCol, matrix []$T, picks []int32, first int)")
	byCol, n, first := base("byCol"), length("byCol"), word("first")
	IMULQ(n, first)
	repeat("col", n, m.width(), func(c GPVirtual) {
		sum, next, at, row := m.zero(), pickedRows(m, n), GP64(), GP64()
		MOVQ(c, at)
		SUBQ(first, at)
		consume("row", length("picks"), 1, func() {
			next(row)
			m.add(sum, sum, m.at(m.lane(row, at)))
		})
		m.move(m.at(m.lane(byCol, c)), sum)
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
	repeat("row", length("byRow"), m.width()/4, func(r GPVirtual) {
		value := m.broadcastQuarter(m.lane(byRow, r))
		repeat("col", n, m.width(), func(c GPVirtual) {
			m.move(m.at(m.lane(matrix, c)), m.sub(m.fresh(), m.load(m.lane(matrix, c)), value))
		})
		LEAQ(m.lane(matrix, n), matrix)
	})
	m.ret()
	return name
}
