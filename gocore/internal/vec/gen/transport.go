package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// runningMin folds the vectors next(0), next(step), ... below n into their
// lane-wise minimum, and counts the vectors before each lane's first minimum.
func runningMin(m integers, n Register, step int, next func(i Register) vector) (least, place vector) {
	i := zeroed()
	least, place = next(i), m.zero()
	count, minusOne := m.zero()[:1], m.minusOne()
	JMP(LabelRef("test"))
	Label("fold")
	x := next(i)
	m.sub(count, count, minusOne)
	m.choose(place, m.less(x, least), m.splat(count[0]), place)
	m.min(least, least, x)
	Label("test")
	ADDQ(U32(step), i)
	CMPQ(i, n)
	JLT(LabelRef("fold"))
	return least, place
}

func price(m integers) {
	m.kernel("price", "func(strip, rowPotential, colPotential []$T) (reduced $T, row, lane int)")
	strip, rowPotential := base("strip"), base("rowPotential")
	least, row := runningMin(m, length("rowPotential"), 1, func(r Register) vector {
		x := m.add(m.fresh(), m.broadcast(m.lane(rowPotential, r)), m.at(Mem{Base: strip}))
		ADDQ(U8(vectorBytes), strip)
		return x
	})
	m.sub(least, least, m.at(Mem{Base: base("colPotential")}))
	m.keepFirst(least, length("colPotential"))
	lane := m.leastLane(least)
	Store(m.narrow(m.extract(least, lane)), Return("reduced"))
	Store(m.extract(row, lane), Return("row"))
	Store(lane, Return("lane"))
	m.ret()
}

func cheapest(m integers) {
	m.kernel("cheapest", "func(row []$T, stride int, bias []$T) (col int)")
	row, stride, bias := base("row"), Load(Param("stride"), GP64()), base("bias")
	least, place := runningMin(m, length("bias"), m.width(), func(c Register) vector {
		x := m.load(m.lane(bias, c))
		m.add(x, x, m.at(Mem{Base: row}))
		LEAQ(m.lane(row, stride), row)
		return x
	})
	lane := m.leastLane(least)
	col := m.extract(place, lane)
	SHLQ(m.widthShift(), col)
	ADDQ(lane, col)
	Store(col, Return("col"))
	m.ret()
}

// offsets loads a vector and measures it from a window's origin.
func offsets(m integers, address Mem, origin vector) vector {
	x := m.load(address)
	return m.sub(x, x, origin)
}

func straddle(m integers) {
	m.kernel("straddle", "func(onlyA, onlyB []uint64, a, b []$T, origin, limit $T)")
	onlyA, onlyB, a, b := base("onlyA"), base("onlyB"), base("a"), base("b")
	origin, limit := m.broadcast(argument("origin")), m.broadcast(argument("limit"))
	insideWord := func(start Mem) GPVirtual {
		word := m.bits(m.less(offsets(m, start, origin), limit))
		for lane := m.width(); lane < 64; lane += m.width() {
			more := m.bits(m.less(offsets(m, start.Offset(lane*m.laneBytes), origin), limit))
			SHLQ(U8(lane), more)
			ORQ(more, word)
		}
		return word
	}
	repeat("word", length("a"), 64, func(k GPVirtual) {
		inA, inB, only := insideWord(m.lane(a, k)), insideWord(m.lane(b, k)), GP64()
		ANDNQ(inA, inB, only)
		MOVQ(only, Mem{Base: onlyA})
		ANDNQ(inB, inA, only)
		MOVQ(only, Mem{Base: onlyB})
		ADDQ(U8(8), onlyA)
		ADDQ(U8(8), onlyB)
	})
	m.ret()
}

func addInside(m integers) {
	m.kernel("addInside", "func(x, key []$T, origin, limit, delta $T)")
	xs, key := base("x"), base("key")
	origin, limit, delta := m.broadcast(argument("origin")), m.broadcast(argument("limit")), m.broadcast(argument("delta"))
	repeat("vector", length("x"), m.width(), func(k GPVirtual) {
		x := m.load(m.lane(xs, k))
		m.addWhere(x, m.less(offsets(m, m.lane(key, k), origin), limit), delta)
		m.move(m.at(m.lane(xs, k)), x)
	})
	m.ret()
}

func displace(m integers) {
	m.kernel("displace", "func(x []$T, origin, limit0, delta0, limit1, delta1, limit2, delta2 $T)")
	xs, origin := base("x"), m.broadcast(argument("origin"))
	var limits, deltas []vector
	for _, window := range []string{"0", "1", "2"} {
		limits = append(limits, m.broadcast(argument("limit"+window)))
		deltas = append(deltas, m.broadcast(argument("delta"+window)))
	}
	repeat("vector", length("x"), m.width(), func(k GPVirtual) {
		x := m.load(m.lane(xs, k))
		offset := m.sub(m.fresh(), x, origin)
		for w := range limits {
			m.addWhere(x, m.less(offset, limits[w]), deltas[w])
		}
		m.move(m.at(m.lane(xs, k)), x)
	})
	m.ret()
}

// manhattan uses |x-y| = x + y - 2 min(x, y), which visits only the sparse terms.
func manhattan(m integers) {
	const spanBytes, termShift, termIndex = 8, 4, 12
	m.kernel("manhattan", "func(strip []$T, rows []struct{Start, End uint32}, "+
		"terms []struct{Low uint64; High uint32; Index int32}, slot []int32, dense, norms []$T)")
	strip, rows, terms, slots, dense := base("strip"), base("rows"), base("terms"), base("slot"), base("dense")
	norms := m.load(Mem{Base: base("norms")})
	repeat("row", length("rows"), 1, func(r GPVirtual) {
		term, end, slot := GP64(), GP64(), GP64()
		MOVL(Mem{Base: rows, Index: r, Scale: spanBytes}, term.As32())
		MOVL(Mem{Base: rows, Index: r, Scale: spanBytes, Disp: 4}, end.As32())
		SHLQ(U8(termShift), term)
		SHLQ(U8(termShift), end)
		norm, shared := m.zero()[:1], m.zero()
		JMP(LabelRef("test"))

		Label("term")
		address := Mem{Base: terms, Index: term, Scale: 1}
		MOVL(address.Offset(termIndex), slot.As32())
		MOVL(Mem{Base: slots, Index: slot, Scale: 4}, slot.As32())
		SHLQ(U8(6), slot)
		value, other := m.broadcast(address), m.load(Mem{Base: dense, Index: slot, Scale: 1})
		m.add(norm, norm, value)
		m.add(shared, shared, m.min(other, other, value))
		ADDQ(U8(1<<termShift), term)
		Label("test")
		CMPQ(term, end)
		JLT(LabelRef("term"))

		distance := m.add(m.fresh(), norms, m.splat(norm[0]))
		m.sub(distance, distance, m.add(shared, shared, shared))
		m.move(m.at(Mem{Base: strip}), distance)
		ADDQ(U8(vectorBytes), strip)
	})
	m.ret()
}
