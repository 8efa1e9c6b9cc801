// Package pybind is the one package that gopy binds: flat functions over arrays
// that NumPy owns. It converts arguments and errors, and computes nothing.
//
// gopy dictates the shape of the exports. They take and return only numbers and
// strings; an int64 parameter named after an array is that array's Python id.
// One that can fail returns a value as well as the error, because a bare error
// leaks. Every error reaches Python as a RuntimeError, so its text starts with
// the name of the exception to raise instead.
//
// An export whose first parameters are a job and its workers starts that job and
// returns at once; see [Wait].
package pybind

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"

	"graphmover/gocore"
	"graphmover/gocore/work"
)

// guard runs f, and words its error or panic for Python.
func guard(f func() error) (bool, error) {
	err := work.Recover(f)
	return err == nil, forPython(err)
}

func forPython(err error) error {
	if err == nil {
		return nil
	}
	exception := "ValueError"
	errno, system := errors.AsType[syscall.Errno](err)
	switch {
	case system:
		exception = fmt.Sprint("OSError ", int(errno))
	case errors.Is(err, work.ErrMemory):
		exception = "MemoryError"
	case errors.Is(err, work.ErrInternal):
		exception = "RuntimeError"
	}
	return errors.New(exception + ":" + strings.ToValidUTF8(err.Error(), "?"))
}

// VectorPath names the instruction set in use, and fails if GRAPHMOVER_SIMD was not obeyed.
func VectorPath() (string, error) {
	path, err := gocore.VectorPath()
	return path, forPython(err)
}

// VectorPaths lists, with spaces between, the instruction sets that this CPU can run.
func VectorPaths() string { return strings.Join(gocore.VectorPaths(), " ") }

// GoVersion names the Go release that built the library.
func GoVersion() string { return runtime.Version() }

// Cores returns the number of cores that the process may use.
func Cores() int { return work.Pool{}.Size() }

// CheckMemory returns how many of the workers can each have that many more bytes, and fails if none can.
func CheckMemory(workers int, bytes float64, purpose string) (int, error) {
	pool := work.Pool{Workers: workers}
	_, err := guard(func() (err error) {
		pool, err = pool.Within(bytes, purpose)
		return err
	})
	return pool.Size(), err
}
