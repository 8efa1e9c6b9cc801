package main

import (
	"fmt"
	"math/bits"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const vectorBytes, quarterBytes = 64, 16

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

// path is the name of the machine's Path constant.
func (m machine) path() string {
	if m.avx512 {
		return "AVX512"
	}
	return "AVX2"
}

// declare starts a kernel and returns its full name. $T in the signature stands for the lane type.
func (m machine) declare(name, signature, laneType string) string {
	name = fmt.Sprint(name, 8*m.laneBytes, m.path())
	TEXT(name, NOSPLIT, strings.ReplaceAll(signature, "$T", laneType))
	Pragma("noescape")
	return name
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

// firstLanes returns a vector whose first n lanes are all ones, and the rest zero.
func (m machine) firstLanes(n Register) vector {
	table, back := GP64(), GP64()
	LEAQ(m.prefixTable.Offset(vectorBytes), table)
	MOVQ(n, back)
	NEGQ(back)
	return m.load(m.lane(table, back))
}

func (m machine) and(dst, x, y vector) vector { return m.apply(VANDPS, dst, x, y) }

func (m machine) compare(op instruction, x, y vector) mask {
	result := make(vector, len(x))
	for i := range result {
		if result[i] = YMM(); m.avx512 {
			result[i] = K()
		}
	}
	return mask(m.apply(op, result, x, y))
}

// bits turns a mask into one bit a lane.
func (m machine) bits(where mask) GPVirtual {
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

// broadcast repeats the lane at an address.
func (m machine) broadcast(address Mem) vector {
	r := m.register()
	sized(m, VPBROADCASTW, VBROADCASTSS, VBROADCASTSD)(address, r)
	return m.splat(r)
}

// broadcastQuarter repeats the quarter of a vector at an address.
func (m machine) broadcastQuarter(address Mem) vector {
	r := m.register()
	if m.avx512 {
		VBROADCASTF32X4(address, r)
	} else {
		VBROADCASTF128(address, r)
	}
	return m.splat(r)
}

// repeatRegister repeats the low bits of a general register.
func (m machine) repeatRegister(bits Register) vector {
	r := m.register()
	VMOVQ(bits, r.AsX())
	sized(m, VPBROADCASTW, VBROADCASTSS, VBROADCASTSD)(r.AsX(), r)
	return m.splat(r)
}

// spill stores x on the stack, within one cache line so that it reads back fast.
func (m machine) spill(x vector) Register {
	address := GP64()
	LEAQ(AllocLocal(2*vectorBytes).Offset(vectorBytes-1), address)
	ANDQ(I8(-vectorBytes), address)
	m.move(m.at(Mem{Base: address}), x)
	return address
}

// sized picks the form of an instruction for 16, 32 or 64-bit lanes.
func sized[F any](m interface{ laneShift() U8 }, forms ...F) F { return forms[m.laneShift()-1] }

// A binary operation emits dst = x op y and returns dst.
type binary = func(dst, x, y vector) vector

// reduce combines all the lanes of x, and repeats the result in each.
func (m machine) reduce(op binary, x vector) vector {
	all, other := vector{m.register()}, vector{m.register()}
	if m.avx512 {
		VSHUFI64X2(U8(0b01_00_11_10), x[0], x[0], other[0])
		op(all, x, other)
		VSHUFI64X2(U8(0b10_11_00_01), all[0], all[0], other[0])
	} else {
		op(all, x[:1], x[1:])
		VPERM2I128(U8(1), all[0], all[0], other[0])
	}
	return m.splat(m.reduceWithinQuarters(op, op(all, all, other))[0])
}

// reduceWithinQuarters combines the lanes of each quarter of x, in place.
func (m machine) reduceWithinQuarters(op binary, x vector) vector {
	for _, part := range x {
		for bytes := quarterBytes / 2; bytes >= m.laneBytes; bytes /= 2 {
			other := m.register()
			VPALIGNR(U8(bytes), part, part, other)
			op(vector{part}, vector{part}, vector{other})
		}
	}
	return x
}

// reduceAcrossQuarters returns a vector whose quarter k combines the four quarters of x[k].
func (m machine) reduceAcrossQuarters(op binary, x [4]vector) vector {
	merge := func(shuffle instruction, first, second U8, a, b Op) Op {
		low, high := vector{m.register()}, vector{m.register()}
		shuffle(first, b, a, low[0])
		shuffle(second, b, a, high[0])
		return op(low, low, high)[0]
	}
	if m.avx512 {
		halves := func(a, b vector) Op { return merge(VSHUFI64X2, 0b01_00_01_00, 0b11_10_11_10, a[0], b[0]) }
		return vector{merge(VSHUFI64X2, 0b10_00_10_00, 0b11_01_11_01, halves(x[0], x[1]), halves(x[2], x[3]))}
	}
	half := func(v vector) Op { return op(vector{m.register()}, v[:1], v[1:])[0] }
	permute := func(ops ...Op) { VPERM2I128(ops[0], ops[1], ops[2], ops[3]) }
	return m.each(func(i int) Op { return merge(permute, 0x20, 0x31, half(x[2*i]), half(x[2*i+1])) })
}

// low is the first 16 bytes of x.
func low(x vector) Register { return x[0].(VecVirtual).AsX() }

// lane is the address of base[index].
func (m machine) lane(base, index Register) Mem {
	return Mem{Base: base, Index: index, Scale: uint8(m.laneBytes)}
}

// base and length load the parts of a slice parameter.
func base(name string) Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) Register { return Load(Param(name).Len(), GP64()) }

// word loads an int or a pointer parameter.
func word(name string) Register { return Load(Param(name), GP64()) }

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

// consume emits body, and takes step off left, for as long as left is at least step.
func consume(name string, left Register, step int, body func()) {
	JMP(LabelRef(name + "Test"))
	Label(name)
	body()
	SUBQ(U32(step), left)
	Label(name + "Test")
	CMPQ(left, U32(step))
	JGE(LabelRef(name))
}
