// Package buckets is the bookkeeping of a counting sort.
package buckets

import "slices"

// A Sort finds places for items so that each bucket's lie together, in their order.
// Call Reset, Expect every item, Arrange, and then Place every item.
//
// Counts sit two to the right, so that placing leaves each bucket's start where it belongs.
type Sort[I int | int32] []I

// Reset prepares for that many buckets.
func (s *Sort[I]) Reset(buckets int) {
	*s = slices.Grow((*s)[:0], buckets+2)[:buckets+2]
	clear(*s)
}

// Expect counts n more items for a bucket.
func (s Sort[I]) Expect(bucket int, n I) { s[bucket+2] += n }

// Expected returns a bucket's count, before Arrange.
func (s Sort[I]) Expected(bucket int) I { return s[bucket+2] }

// Arrange returns the number of all items.
func (s Sort[I]) Arrange() I {
	for k := 2; k < len(s); k++ {
		s[k] += s[k-1]
	}
	return s[len(s)-1]
}

// Place returns the first place of a bucket's next n items.
func (s Sort[I]) Place(bucket int, n I) I {
	s[bucket+1] += n
	return s[bucket+1] - n
}

// Starts returns, once all is placed, where each bucket starts and where the last ends.
func (s Sort[I]) Starts() []I { return s[:len(s)-1] }
