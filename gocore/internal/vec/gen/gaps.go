package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// addGaps rounds each step as the portable twin does, so that distances do not depend on the path.
func addGaps(m reals, squared bool) string {
	name := m.kernel(map[bool]string{false: "addAbsolute", true: "addSquared"}[squared], "func(dst, point, matrix []$T, factor $T)")
	dst, point, matrix, left, factor := base("dst"), base("point"), base("matrix"), length("dst"), m.scalar("factor")
	stride, dimensions := length("dst"), length("point")
	ADDQ(U8(m.width()-1), stride)
	ANDQ(I8(-m.width()), stride)
	repeat("vector", stride, m.width(), func(j GPVirtual) {
		sum, cell, lanes := m.zero(), GP64(), GP64()
		LEAQ(m.lane(matrix, j), cell)
		repeat("coordinate", dimensions, 1, func(k GPVirtual) {
			gap := m.sub(m.fresh(), m.broadcast(m.lane(point, k)), m.at(Mem{Base: cell}))
			if squared {
				m.mul(gap, gap, gap)
			} else {
				m.max(gap, gap, m.sub(m.fresh(), m.zero(), gap))
			}
			m.add(sum, sum, gap)
			LEAQ(m.lane(cell, stride), cell)
		})
		MOVQ(U32(m.width()), lanes)
		CMPQ(left, lanes)
		CMOVQLT(left, lanes)
		m.storeWhere(m.selectFirst(lanes), m.lane(dst, j), m.add(sum, m.mul(sum, sum, factor), m.at(m.lane(dst, j))))
		SUBQ(U8(m.width()), left)
	})
	m.ret()
	return name
}
