package pybind

import "unsafe"

// ndarray mirrors the start of NumPy's PyArrayObject. NumPy's C ABI freezes these
// fields, since compiled extensions read them through inline accessors. Reading
// them here saves the microsecond that Python takes to produce one address.
type ndarray struct {
	_     [2]uintptr // PyObject_HEAD
	data  unsafe.Pointer
	ndim  int32
	shape *int
	_     [3]uintptr // strides, base, descr
	flags int32
}

const cContiguous = 1

// header finds an array by its Python id, which in CPython is its address.
func header(id int64) *ndarray {
	address := uintptr(id)
	return *(**ndarray)(unsafe.Pointer(&address))
}

func shape(id int64) []int { return unsafe.Slice(header(id).shape, header(id).ndim) }

// view returns the elements of an array, or nil for the id 0. Python vouches
// that they have type T, and keeps the array alive.
func view[T any](id int64) []T {
	if id == 0 {
		return nil
	}
	if header(id).flags&cContiguous == 0 {
		panic("an array is not contiguous")
	}
	size := 1
	for _, n := range shape(id) {
		size *= n
	}
	return unsafe.Slice((*T)(header(id).data), size)
}

// cast reinterprets a slice of one pointer-free type as another.
func cast[To, From any](s []From) []To {
	var to To
	var from From
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), n)
}
