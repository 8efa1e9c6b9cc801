package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A record is the least value that each lane has seen, and where it first saw it.
type record struct{ least, place vector }

func (r record) challenge(m integers, x, place vector) {
	for i := range x { // Part by part, to need fewer registers.
		lower := m.less(x[i:i+1], r.least[i:i+1])
		m.choose(r.place[i:i+1], lower, place[i:i+1], r.place[i:i+1])
		m.min(r.least[i:i+1], r.least[i:i+1], x[i:i+1])
	}
}

// price scans both halves of the strip at once, because one record alone waits on itself.
func price(m integers) string {
	name := m.kernel("price", "func(strip, rowPotential, colPotential []$T, bestRow *$T, everyLane bool) (reduced $T, lane int)")
	skip, steps := length("rowPotential"), length("rowPotential")
	SHRQ(U8(1), skip)
	SUBQ(skip, steps)
	strips := []Register{base("strip"), GP64()}
	potentials := []Register{base("rowPotential"), GP64()}
	IMUL3Q(U8(vectorBytes), skip, strips[1])
	ADDQ(strips[0], strips[1])
	LEAQ(m.lane(potentials[0], skip), potentials[1])

	colPotential := Mem{Base: base("colPotential")}
	halves := []record{{m.load(colPotential), m.zero()}, {m.load(colPotential), m.zero()}}
	count, minusOne := m.zero()[:1], m.minusOne()
	repeat("row", steps, 1, func(r GPVirtual) {
		for h, half := range halves {
			x := m.add(m.fresh(), m.broadcast(m.lane(potentials[h], r)), m.at(Mem{Base: strips[h]}))
			half.challenge(m, x, m.splat(count[0]))
			ADDQ(U8(vectorBytes), strips[h])
		}
		m.sub(count, count, minusOne)
	})
	best, second := halves[0], halves[1]
	best.challenge(m, second.least, m.add(second.place, second.place, m.repeatRegister(skip)))

	m.move(m.at(Mem{Base: word("bestRow")}), best.place)
	costs := m.sub(best.least, best.least, m.at(colPotential))
	reduced, lane := m.leastLane(m.and(costs, costs, m.firstLanes(length("colPotential"))))
	Store(m.first(reduced), Return("reduced"))
	Store(lane, Return("lane"))
	m.ret()
	return name
}

func cheapest(m integers) string {
	name := m.kernel("cheapest", "func(row []$T, stride int, bias []$T) (col int)")
	row, stride, bias, left := base("row"), word("stride"), base("bias"), length("bias")
	next := func() vector {
		x := m.load(Mem{Base: bias})
		m.add(x, x, m.at(Mem{Base: row}))
		LEAQ(m.lane(row, stride), row)
		ADDQ(U8(vectorBytes), bias)
		return x
	}
	best := record{next(), m.zero()}
	count, minusOne := m.zero()[:1], m.minusOne()
	DECQ(left)
	consume("vector", left, m.width(), func() {
		best.challenge(m, next(), m.splat(m.sub(count, count, minusOne)[0]))
	})
	places := m.spill(best.place)
	_, lane := m.leastLane(best.least)
	col := GP64()
	sized(m, MOVWQSX, MOVLQSX, MOVQ)(m.lane(places, lane), col)
	SHLQ(m.widthShift(), col)
	ADDQ(lane, col)
	Store(col, Return("col"))
	m.ret()
	return name
}

func sumColumns(m integers) string {
	name := m.kernel("sumColumns", "func(sums, strip []$T)")
	strip, sums := base("strip"), m.zero()
	repeat("row", length("strip"), m.width(), func(k GPVirtual) {
		m.add(sums, sums, m.at(m.lane(strip, k)))
	})
	m.move(m.at(Mem{Base: base("sums")}), sums)
	m.ret()
	return name
}

func foldRows(m integers) string {
	name := m.kernel("foldRows", "func(sums, least, strip, bias []$T)")
	sums, least, strip := base("sums"), base("least"), base("strip")
	bias, valid := m.load(Mem{Base: base("bias")}), m.firstLanes(length("bias"))
	fold := func(op binary, x vector, address Mem) {
		all := m.reduce(op, x)[:1]
		sized(m, MOVW, MOVL, MOVQ)(m.first(op(all, all, m.broadcast(address))), address)
	}
	repeat("row", length("sums"), 1, func(r GPVirtual) {
		costs := m.load(Mem{Base: strip})
		fold(m.add, m.and(m.fresh(), costs, valid), m.lane(sums, r))
		fold(m.min, m.add(costs, costs, bias), m.lane(least, r))
		ADDQ(U8(vectorBytes), strip)
	})
	m.ret()
	return name
}

// manhattan uses |x-y| = x + y - 2 min(x, y), which visits only the sparse terms.
func manhattan(m integers) string {
	const spanBytes, termShift, termIndex = 8, 4, 12
	name := m.kernel("manhattan", "func(strip []$T, rows []struct{Start, End uint32}, "+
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
	return name
}
