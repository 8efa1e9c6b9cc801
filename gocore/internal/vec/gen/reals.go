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

// constant repeats a number.
func (m reals) constant(value float64) vector {
	bits := GP64()
	MOVQ(U64(sized(m, 0, uint64(math.Float32bits(float32(value))), math.Float64bits(value))), bits)
	return m.repeatRegister(bits)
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

// storeFirst writes the first lane of x to a result.
func (m reals) storeFirst(x vector, result string) {
	basic, err := Return(result).Resolve()
	if err != nil {
		panic(err)
	}
	sized(m, nil, VMOVSS, VMOVSD)(low(x), basic.Addr)
}
