package pybind

import "encoding/binary"

// A blob is flat Go slices packed into one NumPy array of bytes, each after its
// length. Python keeps it between calls and never stores it, so its layout is
// free to change.
type blob []section

// A section is one slice of a blob, which can be read or pointed elsewhere.
type section struct {
	get func() []byte
	set func([]byte)
}

func sectionOf[S ~[]T, T any](slice *S) section {
	return section{
		get: func() []byte { return cast[byte](*slice) },
		set: func(bytes []byte) { *slice = cast[T](bytes) },
	}
}

// footprint is the room that n bytes take with their length, keeping the next section aligned.
func footprint(n int) int { return 8 + (n+7)&^7 }

func (b blob) size() (size int) {
	for _, s := range b {
		size += footprint(len(s.get()))
	}
	return size
}

// write fills packed[from:to], and perhaps some lengths outside that.
func (b blob) write(packed []byte, from, to int) {
	at := 0
	for _, s := range b {
		bytes, start := s.get(), at+8
		binary.NativeEndian.PutUint64(packed[at:], uint64(len(bytes)))
		if low, high := max(from, start), min(to, start+len(bytes)); low < high {
			copy(packed[low:high], bytes[low-start:])
		}
		at += footprint(len(bytes))
	}
}

// adopt points the sections into packed, without copying.
func (b blob) adopt(packed []byte) {
	for _, s := range b {
		n := int(binary.NativeEndian.Uint64(packed))
		s.set(packed[8:][:n])
		packed = packed[footprint(n):]
	}
}
