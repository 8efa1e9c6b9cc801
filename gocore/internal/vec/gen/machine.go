package main

import (
	"fmt"
	"math/bits"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 64

// A machine emits operations on 64-byte vectors for one instruction set and lane size.
type machine struct {
	avx512      bool
	laneBytes   int
	prefixTable Mem
}

// A vector is 64 bytes in registers or memory: one ZMM operand, or two YMM ones.
type vector []Op

// A mask selects lanes: one K register, or two YMM registers of all-ones lanes.
type mask []Op

type instruction = func(...Op)

// declarePrefixTable stores a vector of ones followed by a vector of zeros.
func declarePrefixTable() Mem {
	table := GLOBL("prefixTable", RODATA|NOPTR)
	for offset := 0; offset < vectorBytes; offset += 8 {
		DATA(offset, I64(-1))
	}
	for offset := vectorBytes; offset < 2*vectorBytes; offset += 8 {
		DATA(offset, I64(0))
	}
	return table
}

func (m machine) width() int { return vectorBytes / m.laneBytes }

// log2 of the lane size and of the width, as shift counts.
func (m machine) laneShift() U8  { return U8(bits.TrailingZeros(uint(m.laneBytes))) }
func (m machine) widthShift() U8 { return U8(bits.TrailingZeros(uint(m.width()))) }

// declare starts a kernel. T in its signature stands for the lane type.
func (m machine) declare(name, signature, laneType string) {
	path := "AVX2"
	if m.avx512 {
		path = "AVX512"
	}
	TEXT(fmt.Sprint(name, 8*m.laneBytes, path), NOSPLIT, strings.ReplaceAll(signature, "$T", laneType))
	Pragma("noescape")
}

func (m machine) ret() {
	VZEROUPPER()
	RET()
}

// each builds a vector from its parts.
func (m machine) each(part func(i int) Op) vector {
	if m.avx512 {
		return vector{part(0)}
	}
	return vector{part(0), part(1)}
}

func (m machine) register() VecVirtual {
	if m.avx512 {
		return ZMM()
	}
	return YMM()
}

func (m machine) fresh() vector { return m.each(func(int) Op { return m.register() }) }

// splat uses one register for every part, so the result must not be written to.
func (m machine) splat(r Op) vector { return m.each(func(int) Op { return r }) }

func (m machine) at(address Mem) vector {
	return m.each(func(i int) Op { return address.Offset(i * vectorBytes / 2) })
}

// apply emits dst = x op y. Only y may be in memory.
func (m machine) apply(op instruction, dst, x, y vector) vector {
	for i := range dst {
		op(y[i], x[i], dst[i])
	}
	return dst
}

func (m machine) move(dst, src vector) vector {
	for i := range dst {
		VMOVUPS(src[i], dst[i])
	}
	return dst
}

func (m machine) load(address Mem) vector { return m.move(m.fresh(), m.at(address)) }

func (m machine) zero() vector {
	v := m.fresh()
	return m.apply(VXORPS, v, v, v)
}

// keepFirst clears the lanes of x from the nth on. It destroys n.
func (m machine) keepFirst(x vector, n Register) {
	table := GP64()
	LEAQ(m.prefixTable.Offset(vectorBytes), table)
	NEGQ(n)
	m.apply(VANDPS, x, x, m.at(m.lane(table, n)))
}

// lane is the address of base[index].
func (m machine) lane(base, index Register) Mem {
	return Mem{Base: base, Index: index, Scale: uint8(m.laneBytes)}
}

// base and length load the parts of a slice parameter.
func base(name string) Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) Register { return Load(Param(name).Len(), GP64()) }

// argument is the address of a scalar parameter.
func argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func zeroed() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

// repeat emits body for i = 0, step, 2*step, ... while i < n, and at least once.
func repeat(name string, n Op, step int, body func(i GPVirtual)) {
	i := zeroed()
	Label(name)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, n)
	JLT(LabelRef(name))
}
