package wl

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// A Hash identifies a label, a tree or a multiset of them by content alone, so
// that separate batches and processes agree without sharing a vocabulary.
type Hash struct{ Hi, Lo uint64 }

// Compare orders hashes.
func (h Hash) Compare(other Hash) int {
	if h.Hi != other.Hi {
		return cmp.Compare(h.Hi, other.Hi)
	}
	return cmp.Compare(h.Lo, other.Lo)
}

// Plus adds an element to the hash of a multiset; the zero Hash is the empty one.
func (h Hash) Plus(element Hash) Hash {
	lo, carry := bits.Add64(h.Lo, element.Lo, 0)
	return Hash{h.Hi + element.Hi + carry, lo}
}

// With hashes a Hash paired with a number.
func (h Hash) With(number uint64) Hash { return Pair(h, Hash{Lo: number}) }

// Pair hashes an ordered pair.
func Pair(first, second Hash) Hash {
	var bytes [32]byte
	binary.LittleEndian.PutUint64(bytes[0:], first.Hi)
	binary.LittleEndian.PutUint64(bytes[8:], first.Lo)
	binary.LittleEndian.PutUint64(bytes[16:], second.Hi)
	binary.LittleEndian.PutUint64(bytes[24:], second.Lo)
	return Hash(xxh3.Hash128(bytes[:]))
}

// HashBytes hashes any content.
func HashBytes(content []byte) Hash { return Hash(xxh3.Hash128(content)) }

// HashNames hashes the names of labels.
func HashNames(names []string) []Hash {
	hashes := make([]Hash, len(names))
	for i, name := range names {
		hashes[i] = Hash(xxh3.HashString128(name))
	}
	return hashes
}
