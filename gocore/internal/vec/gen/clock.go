package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func straddle(m integers) string {
	name := m.kernel("straddle", "func(onlyA, onlyB []uint64, a, b []$T, origin, limit $T)")
	onlyA, onlyB, a, b := base("onlyA"), base("onlyB"), base("a"), base("b")
	origin, limit := m.broadcast(argument("origin")), m.broadcast(argument("limit"))
	insideBits := func(address Mem) GPVirtual {
		times := m.load(address)
		return m.bits(m.less(m.sub(times, times, origin), limit))
	}
	insideWord := func(start Mem) GPVirtual {
		bits := insideBits(start)
		for lane := m.width(); lane < 64; lane += m.width() {
			more := insideBits(start.Offset(lane * m.laneBytes))
			SHLQ(U8(lane), more)
			ORQ(more, bits)
		}
		return bits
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
	return name
}

// addInside moves narrow times to the top of wide lanes, where they wrap as before.
func addInside(m, clock integers) string {
	name := m.kernel(fmt.Sprintf("addInside%dTo", 8*clock.laneBytes),
		fmt.Sprintf("func(x []$T, times []%s, origin, limit %[1]s, delta $T)", clock.laneType()))
	xs, times := base("x"), base("times")
	toTop := func(v vector) vector {
		if bits := 8 * (m.laneBytes - clock.laneBytes); bits > 0 {
			for _, part := range v {
				sized(m, nil, VPSLLD, VPSLLQ)(U8(bits), part, part)
			}
		}
		return v
	}
	widen := map[[2]int]instruction{{2, 2}: VMOVUPS, {4, 4}: VMOVUPS, {2, 4}: VPMOVZXWD, {2, 8}: VPMOVZXWQ, {4, 8}: VPMOVZXDQ}

	origin, limit, delta := clock.broadcast(argument("origin")), clock.broadcast(argument("limit")), m.broadcast(argument("delta"))
	toTop(origin[:1])
	toTop(limit[:1])
	repeat("vector", length("x"), m.width(), func(k GPVirtual) {
		x, offset := m.load(m.lane(xs, k)), m.fresh()
		for i, part := range offset {
			widen[[2]int{clock.laneBytes, m.laneBytes}](clock.lane(times, k).Offset(i*m.width()/2*clock.laneBytes), part)
		}
		m.addWhere(x, m.less(m.sub(offset, toTop(offset), origin), limit), delta)
		m.move(m.at(m.lane(xs, k)), x)
	})
	m.ret()
	return name
}

func displace(m integers) string {
	name := m.kernel("displace", "func(times []$T, origin, limit0, delta0, limit1, delta1, limit2, delta2 $T)")
	times, origin := base("times"), m.broadcast(argument("origin"))
	var limits, deltas []vector
	for _, window := range []string{"2", "1", "0"} {
		limits = append(limits, m.broadcast(argument("limit"+window)))
		deltas = append(deltas, m.broadcast(argument("delta"+window)))
	}
	repeat("vector", length("times"), m.width(), func(k GPVirtual) {
		offset, delta := m.load(m.lane(times, k)), m.zero()
		m.sub(offset, offset, origin)
		for w := range limits {
			m.choose(delta, m.less(offset, limits[w]), deltas[w], delta)
		}
		m.move(m.at(m.lane(times, k)), m.add(delta, delta, m.at(m.lane(times, k))))
	})
	m.ret()
	return name
}
