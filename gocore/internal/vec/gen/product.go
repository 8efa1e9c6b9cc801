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
func productTiles(m reals, kind string, emit func(m reals, rows, vectors int) string) string {
	widest := 1
	if m.avx512 {
		widest = 4
	}
	var table strings.Builder
	for vectors := 1; vectors <= widest; vectors++ {
		var names []string
		for rows := 1; rows <= tileRows; rows++ {
			names = append(names, emit(m, rows, vectors))
		}
		fmt.Fprintf(&table, "\t\t\t{%s},\n", strings.Join(names, ", "))
	}
	return fmt.Sprintf("[][tileRows]%s[%s]{\n%s\t\t}", kind, m.laneType(), &table)
}

func denseTile(m reals, rows, vectors int) string {
	name := m.kernel(fmt.Sprintf("tile%dx%dOf", rows, vectors),
		"func(c *$T, cStride int, a *$T, aRowStep, aColStep int, b *$T, bStride, depth, lanes int, add bool)")
	t, colStep := newTile(m, rows, vectors), m.inBytes("aColStep")
	repeat("step", word("depth"), 1, func(GPVirtual) {
		t.step(t.a, t.b)
		ADDQ(colStep, t.a[0])
		ADDQ(colStep, t.a[1])
		ADDQ(t.bStride, t.b)
	})
	t.finish()
	return name
}

func pickedTile(m reals, rows, vectors int) string {
	name := m.kernel(fmt.Sprintf("pickedTile%dx%dOf", rows, vectors),
		"func(c *$T, cStride int, a *$T, aRowStep int, b *$T, bStride int, picks []int32, lanes int, add bool)")
	t, picks := newTile(m, rows, vectors), base("picks")
	consume("step", length("picks"), 1, func() {
		a, b := [2]Register{GP64(), GP64()}, GP64()
		MOVLQSX(Mem{Base: picks}, b)
		ADDQ(U8(4), picks)
		LEAQ(m.lane(t.a[0], b), a[0])
		LEAQ(m.lane(t.a[1], b), a[1])
		IMULQ(t.bStride, b)
		ADDQ(t.b, b)
		t.step(a, b)
	})
	t.finish()
	return name
}

func (m reals) inBytes(lanes string) Register {
	r := word(lanes)
	SHLQ(m.laneShift(), r)
	return r
}

// A tile is a block of a product, summed in registers.
type tile struct {
	reals
	sums                [][]vector
	a                   [2]Register // With rowStep, two pointers reach six rows.
	rowStep, b, bStride Register
}

func newTile(m reals, rows, vectors int) tile {
	t := tile{m, make([][]vector, rows), [2]Register{word("a"), GP64()}, m.inBytes("aRowStep"), word("b"), m.inBytes("bStride")}
	for r := range t.sums {
		for range vectors {
			t.sums[r] = append(t.sums[r], m.zero())
		}
	}
	LEAQ(Mem{Base: t.a[0], Index: t.rowStep, Scale: 2}, t.a[1])
	ADDQ(t.rowStep, t.a[1])
	return t
}

// step adds the outer product of a column of a and a row of b.
func (t tile) step(a [2]Register, b Register) {
	var bRow []vector
	for v := range t.sums[0] {
		bRow = append(bRow, t.load(Mem{Base: b, Disp: v * vectorBytes}))
	}
	for r, sums := range t.sums {
		cell := Mem{Base: a[r/3]}
		if r%3 > 0 {
			cell.Index, cell.Scale = t.rowStep, uint8(r%3)
		}
		factor := t.broadcast(cell)
		for v, sum := range sums {
			t.addProduct(sum, bRow[v], factor)
		}
	}
}

func (t tile) finish() {
	m, sums := t.reals, t.sums
	// Masked moves are slow on some CPUs, so whole tiles go without.
	cStride, lanes := m.inBytes("cStride"), word("lanes")
	CMPQ(lanes, U8(m.width()))
	JLT(LabelRef("partial"))
	storeTile(m, "whole", sums, cStride, nil)
	Label("partial")
	storeTile(m, "partial", sums, cStride, m.selectFirst(lanes))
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

// nonZeros takes the bits of all rows together, which make a zero only if each is one.
func nonZeros(m reals) string {
	const notEqual = U8(4)
	name := m.kernel("nonZeros", "func(x *$T, stride, rows int) (bits uint64)")
	x, stride, bits, zero := word("x"), m.inBytes("stride"), zeroed(), m.zero()
	for first := 0; first < 64; first += 2 * m.width() {
		merged, row := []vector{m.zero(), m.zero()}, GP64()
		LEAQ(Mem{Base: x, Disp: first * m.laneBytes}, row)
		repeat(fmt.Sprint("row", first), word("rows"), 1, func(GPVirtual) {
			for v, all := range merged {
				m.apply(VORPS, all, all, m.at(Mem{Base: row, Disp: v * vectorBytes}))
			}
			ADDQ(stride, row)
		})
		for v, all := range merged {
			part := m.bits(m.holds(notEqual, all, zero))
			SHLQ(U8(first+v*m.width()), part)
			ORQ(part, bits)
		}
	}
	Store(bits, Return("bits"))
	m.ret()
	return name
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
