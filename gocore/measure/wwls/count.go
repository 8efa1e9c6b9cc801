package wwls

import (
	"math/bits"

	"graphmover/gocore/internal/vec"
)

// MaxTreeBits bounds the trees that can be embedded: each has fewer than
// 2^MaxTreeBits nodes. Below that, every count is exact.
const MaxTreeBits = 96

// A count is an unsigned 128-bit integer. Trees grow like degree^height.
type count struct{ high, low uint64 }

func countOf(term vec.Term) count { return count{uint64(term.High), term.Low} }

func (c count) term(colour int32) vec.Term {
	return vec.Term{Low: c.low, High: uint32(c.high), Index: colour}
}

func (c count) plus(d count) count {
	low, carry := bits.Add64(c.low, d.low, 0)
	return count{c.high + d.high + carry, low}
}

func (c count) minus(d count) count {
	low, borrow := bits.Sub64(c.low, d.low, 0)
	return count{c.high - d.high - borrow, low}
}

func (c count) min(d count) count {
	if d.high < c.high || d.high == c.high && d.low < c.low {
		return d
	}
	return c
}

func (c count) float() float64 { return float64(c.high)*0x1p64 + float64(c.low) }
