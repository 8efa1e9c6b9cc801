package work

import "sync/atomic"

// Progress counts finished units of work for another goroutine to read.
// A nil *Progress counts nothing.
type Progress struct{ done, total atomic.Int64 }

// Expect adds n units to the total.
func (p *Progress) Expect(n int) {
	if p != nil {
		p.total.Add(int64(n))
	}
}

// Advance records n more finished units.
func (p *Progress) Advance(n int) {
	if p != nil {
		p.done.Add(int64(n))
	}
}

// Done returns the number of finished units.
func (p *Progress) Done() int64 { return p.done.Load() }

// Total returns the number of expected units, which is 0 while it is unknown.
func (p *Progress) Total() int64 { return p.total.Load() }
