package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func valueRange(m reals) string {
	name := m.kernel("valueRange", "func(x []$T) (least, greatest $T)")
	x, left := base("x"), length("x")
	first := m.broadcast(Mem{Base: x})
	least, greatest := m.move(m.fresh(), first), m.move(m.fresh(), first)
	poison := m.zero() // Stays 0 unless something is not finite.
	fold := func(v vector) {
		m.min(least, least, v)
		m.max(greatest, greatest, v)
		m.apply(VORPS, poison, poison, m.sub(v, v, v))
	}
	consume("vectors", left, m.width(), func() {
		fold(m.load(Mem{Base: x}))
		ADDQ(U8(vectorBytes), x)
	})
	consume("lanes", left, 1, func() {
		fold(m.move(m.fresh(), m.broadcast(Mem{Base: x})))
		ADDQ(U8(m.laneBytes), x)
	})
	poison = m.reduce(m.add, poison)
	m.storeFirst(m.add(least, m.reduce(m.min, least), poison), "least")
	m.storeFirst(m.add(greatest, m.reduce(m.max, greatest), poison), "greatest")
	m.ret()
	return name
}

func round(m reals) string {
	name := m.kernel("round", "func(strip []int64, x []$T, stride, lanes int, shrink, low, ceiling, scale0, scale1 $T)")
	strip, x, stride := base("strip"), base("x"), word("stride")
	valid, validBits := m.selectFirst(word("lanes")), m.firstLanes(word("lanes"))
	shrink, low, ceiling, scale0, scale1 := m.scalar("shrink"), m.scalar("low"), m.scalar("ceiling"), m.scalar("scale0"), m.scalar("scale1")
	shifter := m.constant(0x1p52)
	repeat("row", length("strip"), m.width(), func(k GPVirtual) {
		v := m.loadWhere(valid, Mem{Base: x})
		m.min(v, m.sub(v, m.mul(v, v, shrink), low), ceiling)
		m.add(v, m.mul(v, m.mul(v, v, scale0), scale1), shifter)
		m.move(m.at(m.lane(strip, k)), m.and(v, m.apply(VPSUBQ, v, v, shifter), validBits))
		LEAQ(m.lane(x, stride), x)
	})
	m.ret()
	return name
}
