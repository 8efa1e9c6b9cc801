package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A cursor reads and writes the current vector of slice parameters, by name.
type cursor struct {
	load  func(name string) vector
	store func(name string, x vector)
}

// elementwise emits body for each whole vector of the slices, and once more, masked, for the rest.
func elementwise(m reals, slices []string, body func(cursor)) {
	bases := map[string]Register{}
	for _, name := range slices {
		bases[name] = base(name)
	}
	left, k := length(slices[0]), zeroed()
	consume("vector", left, m.width(), func() {
		body(cursor{
			func(name string) vector { return m.load(m.lane(bases[name], k)) },
			func(name string, x vector) { m.move(m.at(m.lane(bases[name], k)), x) },
		})
		ADDQ(U8(m.width()), k)
	})
	TESTQ(left, left)
	JZ(LabelRef("done"))
	rest := m.selectFirst(left)
	body(cursor{
		func(name string) vector { return m.loadWhere(rest, m.lane(bases[name], k)) },
		func(name string, x vector) { m.storeWhere(rest, m.lane(bases[name], k), x) },
	})
	Label("done")
}

func (m reals) tiny() float64 { return sized(m, 0, 0x1p-100, 0x1p-900) }

func multiply(m reals) string {
	name := m.kernel("multiply", "func(dst, x, y []$T, factor $T)")
	factor := m.scalar("factor")
	elementwise(m, []string{"dst", "x", "y"}, func(c cursor) {
		x := c.load("x")
		c.store("dst", m.mul(x, m.mul(x, x, c.load("y")), factor))
	})
	m.ret()
	return name
}

func scale(m reals) string {
	name := m.kernel("scale", "func(dst, x []$T, factor $T)")
	factor := m.scalar("factor")
	elementwise(m, []string{"dst", "x"}, func(c cursor) { c.store("dst", m.mul(m.fresh(), c.load("x"), factor)) })
	m.ret()
	return name
}

func addProducts(m reals) string {
	name := m.kernel("addProducts", "func(dst, x, y []$T)")
	elementwise(m, []string{"dst", "x", "y"}, func(c cursor) {
		c.store("dst", m.addProduct(c.load("dst"), c.load("x"), c.load("y")))
	})
	m.ret()
	return name
}

func addCapped(m reals) string {
	name := m.kernel("addCapped", "func(dst, x []$T, factor, limit $T)")
	factor, limit := m.scalar("factor"), m.scalar("limit")
	elementwise(m, []string{"dst", "x"}, func(c cursor) {
		x := c.load("x")
		c.store("dst", m.add(x, m.min(x, m.mul(x, x, factor), limit), c.load("dst")))
	})
	m.ret()
	return name
}

func mix(m reals) string {
	name := m.kernel("mix", "func(dst, x []$T, keep, add $T)")
	keep, add := m.scalar("keep"), m.scalar("add")
	elementwise(m, []string{"dst", "x"}, func(c cursor) {
		dst := c.load("dst")
		c.store("dst", m.addProduct(m.mul(dst, dst, keep), c.load("x"), add))
	})
	m.ret()
	return name
}

func divide(m reals) string {
	name := m.kernel("divide", "func(dst, x, y []$T) (greatest $T)")
	greatest := m.zero()
	elementwise(m, []string{"dst", "x", "y"}, func(c cursor) {
		y := c.load("y")
		c.store("dst", m.div(y, c.load("x"), m.max(y, y, m.constant(m.tiny()))))
		m.max(greatest, greatest, y)
	})
	m.storeFirst(m.reduce(m.max, greatest), "greatest")
	m.ret()
	return name
}

// exp splits x into n ln 2 + r, sums the Taylor series of r, and adds n to the exponent.
func exp(m reals) string {
	name := m.kernel("exp", "func(dst, x []$T)")
	mantissaBits, degree := sized(m, 0, 23, 52), sized(m, 0, 6, 13)
	shifter := m.hoisted(math.Ldexp(1.5, mantissaBits)) // Adding it leaves a whole number in the low bits.
	floor, log2E := m.hoisted(math.Log(m.tiny())), m.hoisted(math.Log2E)
	// The first part of ln 2 has few enough bits that n times it is exact.
	ln2High := m.hoisted(-sized(m, 0, 0x1.63p-1, 0x1.62e42feep-1))
	ln2Low := m.hoisted(-sized(m, 0, math.Ln2-0x1.63p-1, math.Ln2-0x1.62e42feep-1))
	var coefficients []vector
	for power := degree; power >= 0; power-- {
		coefficients = append(coefficients, m.hoisted(1/math.Gamma(float64(power+1))))
	}
	elementwise(m, []string{"dst", "x"}, func(c cursor) {
		x := c.load("x")
		r := m.max(m.fresh(), x, floor)
		shifted := m.addProduct(m.move(m.fresh(), shifter), r, log2E)
		n := m.sub(m.fresh(), shifted, shifter)
		m.addProduct(m.addProduct(r, n, ln2High), n, ln2Low)
		sum := m.move(m.fresh(), coefficients[0])
		for _, coefficient := range coefficients[1:] {
			m.horner(sum, r, coefficient)
		}
		for _, part := range shifted {
			sized(m, nil, VPSLLD, VPSLLQ)(U8(mantissaBits), part, part)
		}
		c.store("dst", m.keepAbove(m.apply(sized(m, nil, VPADDD, VPADDQ), sum, sum, shifted), x, floor))
	})
	m.ret()
	return name
}

func dot(m reals) string {
	name := m.kernel("dot", "func(x, y []$T) (sum $T)")
	sum := m.zero()
	elementwise(m, []string{"x", "y"}, func(c cursor) { m.addProduct(sum, c.load("x"), c.load("y")) })
	m.storeFirst(m.reduce(m.add, sum), "sum")
	m.ret()
	return name
}

func rectify(m reals) string {
	name := m.kernel("rectify", "func(dst, x, key []$T, slope $T)")
	slope, zero := m.scalar("slope"), m.zero()
	elementwise(m, []string{"dst", "x", "key"}, func(c cursor) {
		factor := m.keepAbove(m.move(m.fresh(), m.constant(1)), c.load("key"), zero)
		c.store("dst", m.mul(factor, m.max(factor, factor, slope), c.load("x")))
	})
	m.ret()
	return name
}

func adam(m reals) string {
	const beta1, beta2 = 0.9, 0.999
	name := m.kernel("adam", "func(value, gradient, mean, square []$T, scale, decay, rate, epsilon $T)")
	scale, decay, rate, epsilon := m.scalar("scale"), m.scalar("decay"), m.scalar("rate"), m.scalar("epsilon")
	flush := func(x vector, below float64) vector {
		magnitude := m.sub(m.fresh(), m.zero(), x)
		return m.keepAbove(x, m.max(magnitude, magnitude, x), m.constant(below))
	}
	elementwise(m, []string{"value", "gradient", "mean", "square"}, func(c cursor) {
		g := c.load("gradient")
		m.addProduct(m.mul(g, g, scale), c.load("value"), decay)
		mean := c.load("mean")
		c.store("mean", flush(m.addProduct(m.mul(mean, mean, m.constant(beta1)), g, m.constant(1-beta1)), 0x1p-60))
		square := c.load("square")
		m.addProduct(m.mul(square, square, m.constant(beta2)), m.mul(g, g, g), m.constant(1-beta2))
		c.store("square", flush(square, 0x1p-100))
		for _, part := range square {
			sized(m, nil, VSQRTPS, VSQRTPD)(part, part)
		}
		m.div(mean, m.mul(mean, mean, rate), m.add(square, square, epsilon))
		value := c.load("value")
		c.store("value", flush(m.sub(value, value, mean), 0x1p-60))
		c.store("gradient", m.zero())
	})
	m.ret()
	return name
}
