package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const tileRows = 6

// productTiles emits a kernel for every shape of tile that fits in the registers.
func productTiles(m reals) string {
	widest := 1
	if m.avx512 {
		widest = 4
	}
	var table strings.Builder
	for vectors := 1; vectors <= widest; vectors++ {
		var names []string
		for rows := 1; rows <= tileRows; rows++ {
			names = append(names, productTile(m, rows, vectors))
		}
		fmt.Fprintf(&table, "\t\t\t{%s},\n", strings.Join(names, ", "))
	}
	return fmt.Sprintf("[][tileRows]tile[%s]{\n%s\t\t}", m.laneType(), &table)
}

func productTile(m reals, rows, vectors int) string {
	name := m.kernel(fmt.Sprintf("tile%dx%dOf", rows, vectors),
		"func(c *$T, cStride int, a *$T, aRowStep, aColStep int, b *$T, bStride, depth, lanes int, add bool)")
	bytes := func(name string) Register {
		r := word(name)
		SHLQ(m.laneShift(), r)
		return r
	}
	sums := make([][]vector, rows)
	for r := range sums {
		for range vectors {
			sums[r] = append(sums[r], m.zero())
		}
	}

	// Two pointers and one step reach six rows of a.
	a, rowStep, colStep, b, bStride := []Register{word("a"), GP64()}, bytes("aRowStep"), bytes("aColStep"), word("b"), bytes("bStride")
	LEAQ(Mem{Base: a[0], Index: rowStep, Scale: 2}, a[1])
	ADDQ(rowStep, a[1])
	repeat("step", word("depth"), 1, func(GPVirtual) {
		var bRow []vector
		for v := range vectors {
			bRow = append(bRow, m.load(Mem{Base: b, Disp: v * vectorBytes}))
		}
		for r := range rows {
			cell := Mem{Base: a[r/3]}
			if r%3 > 0 {
				cell.Index, cell.Scale = rowStep, uint8(r%3)
			}
			factor := m.broadcast(cell)
			for v, sum := range sums[r] {
				m.addProduct(sum, bRow[v], factor)
			}
		}
		ADDQ(colStep, a[0])
		ADDQ(colStep, a[1])
		ADDQ(bStride, b)
	})

	// Masked moves are slow on some CPUs, so whole tiles go without.
	cStride, lanes := bytes("cStride"), word("lanes")
	CMPQ(lanes, U8(m.width()))
	JLT(LabelRef("partial"))
	storeTile(m, "whole", sums, cStride, nil)
	Label("partial")
	storeTile(m, "partial", sums, cStride, m.selectFirst(lanes))
	return name
}

// storeTile writes the sums to c, with only the selected lanes of the last vector of a row, and returns.
func storeTile(m reals, name string, sums [][]vector, stride Register, last mask) {
	eachVector := func(visit func(sum vector, cell Mem, masked bool)) {
		c := word("c")
		for _, row := range sums {
			for v, sum := range row {
				visit(sum, Mem{Base: c, Disp: v * vectorBytes}, last != nil && v == len(row)-1)
			}
			ADDQ(stride, c)
		}
	}
	CMPB(argument("add"), U8(0))
	JE(LabelRef(name + "Store"))
	eachVector(func(sum vector, cell Mem, _ bool) { m.add(sum, sum, m.at(cell)) })
	Label(name + "Store")
	eachVector(func(sum vector, cell Mem, masked bool) {
		if masked {
			m.storeWhere(last, cell, sum)
		} else {
			m.move(m.at(cell), sum)
		}
	})
	m.ret()
}

// transpose works on square blocks one YMM register wide, on either path.
func transpose(m reals) string {
	name := m.kernel("transpose", "func(dst *$T, dstStride int, src *$T, srcStride, blocks int)")
	dst, dstStride, src, srcStride := word("dst"), word("dstStride"), word("src"), word("srcStride")
	storeColumns := func(upper, lower VecVirtual) {
		for _, pair := range []instruction{VUNPCKLPD, VUNPCKHPD} {
			column := YMM()
			pair(lower, upper, column)
			VMOVUPS(column, Mem{Base: dst})
			LEAQ(m.lane(dst, dstStride), dst)
		}
	}
	repeat("block", word("blocks"), 1, func(GPVirtual) {
		for range 2 {
			// The upper rows go in the low halves of the registers, and the lower rows in the high halves.
			rows, from := make([]VecVirtual, 16/m.laneBytes), GP64()
			MOVQ(src, from)
			for i := range 2 * len(rows) {
				if i < len(rows) {
					rows[i] = YMM()
					VMOVUPS(Mem{Base: from}, rows[i].AsX())
				} else {
					VINSERTF128(U8(1), Mem{Base: from}, rows[i-len(rows)], rows[i-len(rows)])
				}
				LEAQ(m.lane(from, srcStride), from)
			}
			ADDQ(U8(16), src)
			if len(rows) == 2 {
				storeColumns(rows[0], rows[1])
				continue
			}
			for _, interleave := range []instruction{VUNPCKLPS, VUNPCKHPS} {
				upper, lower := YMM(), YMM()
				interleave(rows[1], rows[0], upper)
				interleave(rows[3], rows[2], lower)
				storeColumns(upper, lower)
			}
		}
	})
	m.ret()
	return name
}
