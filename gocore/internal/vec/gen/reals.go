package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// reals is a machine whose lanes are floating-point numbers.
type reals struct{ machine }

func (m reals) laneType() string { return fmt.Sprint("float", 8*m.laneBytes) }

func (m reals) kernel(name, signature string) string {
	return m.declare(name, signature, m.laneType())
}

func (m reals) add(dst, x, y vector) vector { return m.apply(sized(m, nil, VADDPS, VADDPD), dst, x, y) }
func (m reals) sub(dst, x, y vector) vector { return m.apply(sized(m, nil, VSUBPS, VSUBPD), dst, x, y) }
func (m reals) mul(dst, x, y vector) vector { return m.apply(sized(m, nil, VMULPS, VMULPD), dst, x, y) }
func (m reals) min(dst, x, y vector) vector { return m.apply(sized(m, nil, VMINPS, VMINPD), dst, x, y) }
func (m reals) max(dst, x, y vector) vector { return m.apply(sized(m, nil, VMAXPS, VMAXPD), dst, x, y) }

func (m reals) div(dst, x, y vector) vector { return m.apply(sized(m, nil, VDIVPS, VDIVPD), dst, x, y) }

// addProduct emits dst += x * y.
func (m reals) addProduct(dst, x, y vector) vector {
	return m.apply(sized(m, nil, VFMADD231PS, VFMADD231PD), dst, x, y)
}

// horner emits dst = dst * x + y.
func (m reals) horner(dst, x, y vector) vector {
	return m.apply(sized(m, nil, VFMADD213PS, VFMADD213PD), dst, x, y)
}

// holds selects the lanes in which a predicate of VCMPPS does.
func (m reals) holds(predicate U8, x, y vector) mask {
	return m.compare(func(ops ...Op) { sized(m, nil, VCMPPS, VCMPPD)(append([]Op{predicate}, ops...)...) }, x, y)
}

// keepAbove clears the lanes of x in which key is at most the limit. NaN stays.
func (m reals) keepAbove(x, key, limit vector) vector {
	const notLessOrEqual = U8(0x16)
	above := m.holds(notLessOrEqual, key, limit)
	if !m.avx512 {
		return m.and(x, x, vector(above))
	}
	sized(m, nil, VMOVUPS_Z, VMOVUPD_Z)(x[0], above[0], x[0])
	return x
}

func (m reals) scalar(name string) vector { return m.broadcast(argument(name)) }

var constants = map[string]Mem{}

// constant is a number in every lane of a vector in memory.
func (m reals) constant(value float64) vector {
	narrow := uint64(math.Float32bits(float32(value)))
	word := sized(m, 0, narrow<<32|narrow, math.Float64bits(value))
	name := fmt.Sprintf("x%016x", word)
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for offset := 0; offset < vectorBytes; offset += 8 {
			DATA(offset, U64(word))
		}
	}
	return m.at(constants[name])
}

// hoisted is a constant for use in a loop: in a register, where there are enough of them.
func (m reals) hoisted(value float64) vector {
	if m.avx512 {
		return m.move(m.fresh(), m.constant(value))
	}
	return m.constant(value)
}

// selectFirst selects the first n lanes.
func (m reals) selectFirst(n Register) mask {
	lanes := m.firstLanes(n)
	if !m.avx512 {
		return mask(lanes)
	}
	k := K()
	sized(m, nil, VPMOVD2M, VPMOVQ2M)(lanes[0], k)
	return mask{k}
}

// loadWhere touches no memory under the lanes that are not selected, and makes them 0.
func (m reals) loadWhere(where mask, address Mem) vector {
	x := m.fresh()
	for i, part := range m.at(address) {
		if m.avx512 {
			sized(m, nil, VMOVUPS_Z, VMOVUPD_Z)(part, where[i], x[i])
		} else {
			sized(m, nil, VMASKMOVPS, VMASKMOVPD)(part, where[i], x[i])
		}
	}
	return x
}

func (m reals) storeWhere(where mask, address Mem, x vector) {
	for i, part := range m.at(address) {
		if m.avx512 {
			sized(m, nil, VMOVUPS, VMOVUPD)(x[i], where[i], part)
		} else {
			sized(m, nil, VMASKMOVPS, VMASKMOVPD)(x[i], where[i], part)
		}
	}
}

// storeFirst writes the first lane of x to a result.
func (m reals) storeFirst(x vector, result string) {
	basic, err := Return(result).Resolve()
	if err != nil {
		panic(err)
	}
	sized(m, nil, VMOVSS, VMOVSD)(low(x), basic.Addr)
}
