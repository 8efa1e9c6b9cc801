package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/reg"
)

// integers is a machine whose lanes are signed integers.
type integers struct{ machine }

func (m integers) laneType() string { return fmt.Sprint("int", 8*m.laneBytes) }

func (m integers) kernel(name, signature string) string {
	return m.declare(name, signature, m.laneType())
}

func (m integers) add(dst, x, y vector) vector {
	return m.apply(sized(m, VPADDW, VPADDD, VPADDQ), dst, x, y)
}

func (m integers) sub(dst, x, y vector) vector {
	return m.apply(sized(m, VPSUBW, VPSUBD, VPSUBQ), dst, x, y)
}

// min needs y in registers.
func (m integers) min(dst, x, y vector) vector {
	if !m.avx512 && m.laneBytes == 8 { // AVX2 has no VPMINSQ.
		return m.choose(dst, m.less(y, x), y, x)
	}
	return m.apply(sized(m, VPMINSW, VPMINSD, VPMINSQ), dst, x, y)
}

func (m integers) minusOne() vector {
	r := m.register()
	VMOVUPS(m.prefixTable, r)
	return m.splat(r)
}

func (m integers) less(x, y vector) mask {
	return m.compare(sized(m, VPCMPGTW, VPCMPGTD, VPCMPGTQ), y, x)
}

func (m integers) equal(x, y vector) mask {
	return m.compare(sized(m, VPCMPEQW, VPCMPEQD, VPCMPEQQ), x, y)
}

// choose emits dst = yes in the selected lanes and no in the others.
func (m integers) choose(dst vector, where mask, yes, no vector) vector {
	for i := range dst {
		if m.avx512 {
			sized(m, VPBLENDMW, VPBLENDMD, VPBLENDMQ)(yes[i], no[i], where[i], dst[i])
		} else {
			VPBLENDVB(where[i], yes[i], no[i], dst[i])
		}
	}
	return dst
}

// addWhere emits x += delta in the selected lanes.
func (m integers) addWhere(x vector, where mask, delta vector) {
	if m.avx512 {
		sized(m, VPADDW, VPADDD, VPADDQ)(delta[0], x[0], where[0], x[0])
	} else {
		m.add(x, x, m.apply(VANDPS, m.fresh(), vector(where), delta))
	}
}

// leastLane returns the least lane of x, repeated, and the index of its first occurrence.
func (m integers) leastLane(x vector) (least vector, lane GPVirtual) {
	least = m.reduce(m.min, x)
	lane = m.bits(m.equal(x, least))
	TZCNTQ(lane, lane)
	return least, lane
}

// first returns the first lane of x.
func (m integers) first(x vector) Register {
	r := GP64()
	VMOVQ(low(x), r)
	return sized(m, r.As16(), r.As32(), r.As64())
}
