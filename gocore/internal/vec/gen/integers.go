package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// integers is a machine whose lanes are signed integers.
type integers struct{ machine }

func (m integers) kernel(name, signature string) {
	m.declare(name, signature, fmt.Sprint("int", 8*m.laneBytes))
}

// sized picks the form of an instruction for 16, 32 or 64-bit lanes.
func sized[F any](m integers, forms ...F) F { return forms[m.laneShift()-1] }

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

// broadcast repeats the lane at an address.
func (m integers) broadcast(address Mem) vector {
	r := m.register()
	sized(m, VPBROADCASTW, VBROADCASTSS, VBROADCASTSD)(address, r)
	return m.splat(r)
}

func (m integers) minusOne() vector {
	r := m.register()
	VMOVUPS(m.prefixTable, r)
	return m.splat(r)
}

func (m integers) compare(op instruction, x, y vector) mask {
	result := make(vector, len(x))
	for i := range result {
		if result[i] = YMM(); m.avx512 {
			result[i] = K()
		}
	}
	return mask(m.apply(op, result, x, y))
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

// bits turns a mask into one bit a lane.
func (m integers) bits(where mask) GPVirtual {
	low := GP64()
	switch {
	case m.avx512:
		sized(m, KMOVD, KMOVW, KMOVB)(where[0], low.As32())
	case m.laneBytes == 2:
		bytes := YMM()
		VPACKSSWB(where[1], where[0], bytes)
		VPERMQ(U8(0b11_01_10_00), bytes, bytes) // Packing interleaved the halves.
		VPMOVMSKB(bytes, low.As32())
	default:
		high, signs := GP64(), sized(m, nil, VMOVMSKPS, VMOVMSKPD)
		signs(where[0], low.As32())
		signs(where[1], high.As32())
		SHLQ(U8(m.width()/2), high)
		ORQ(high, low)
	}
	return low
}

// leastLane returns the index of the first of the least lanes of x.
func (m integers) leastLane(x vector) GPVirtual {
	least, other := vector{m.register()}, vector{m.register()}
	if m.avx512 {
		VSHUFI64X2(U8(0b01_00_11_10), x[0], x[0], other[0])
		m.min(least, x, other)
		VSHUFI64X2(U8(0b10_11_00_01), least[0], least[0], other[0])
	} else {
		m.min(least, x[:1], x[1:])
		VPERM2I128(U8(1), least[0], least[0], other[0])
	}
	m.min(least, least, other)
	for bytes := 8; bytes >= m.laneBytes; bytes /= 2 {
		VPALIGNR(U8(bytes), least[0], least[0], other[0])
		m.min(least, least, other)
	}
	lane := m.bits(m.equal(x, m.splat(least[0])))
	TZCNTQ(lane, lane)
	return lane
}

// extract returns one lane of x, sign-extended.
func (m integers) extract(x vector, lane Register) GPVirtual {
	spill, value := AllocLocal(vectorBytes), GP64()
	m.move(m.at(spill), x)
	sized(m, MOVWQSX, MOVLQSX, MOVQ)(spill.Idx(lane, uint8(m.laneBytes)), value)
	return value
}

// narrow is the part of r that is one lane wide.
func (m integers) narrow(r GPVirtual) Register { return sized(m, r.As16(), r.As32(), r.As64()) }
