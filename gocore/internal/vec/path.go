// Package vec holds every vector instruction in the project.
//
// A kernel is a leaf: it makes one pass over its arguments and takes no
// decision on behalf of its caller. Each is defined by its portable twin in
// this package; the AVX2 and AVX-512 versions are generated from the single
// description in ./gen and return the same values, ties included.
//
// The unit of work is a vector of 64 bytes on every path. Kernels check no
// bounds, and they read and write whole vectors, so a slice must be followed by
// spare capacity where its kernel says so. [Grow] provides that.
package vec

//go:generate go run ./gen -out kernels_amd64.s -stubs kernels_amd64.go -table table_amd64.go -pkg vec

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Path is an instruction set that the kernels are written for.
type Path string

// The paths, slowest first.
const (
	Portable Path = "portable"
	AVX2     Path = "avx2"
	AVX512   Path = "avx512"
)

var active, requestErr = choose(os.Getenv("GRAPHMOVER_SIMD"), Supported())

// Active returns the path that GRAPHMOVER_SIMD named at start-up, or else the
// fastest that the CPU has.
func Active() Path { return active }

// RequestErr says why GRAPHMOVER_SIMD could not be obeyed, if it could not.
func RequestErr() error { return requestErr }

func choose(request string, supported []Path) (Path, error) {
	path, fastest := Path(strings.ToLower(strings.TrimSpace(request))), supported[len(supported)-1]
	switch {
	case path == "":
		return fastest, nil
	case slices.Contains(supported, path):
		return path, nil
	}
	return fastest, fmt.Errorf("GRAPHMOVER_SIMD is %q, but the choices on this CPU are %v", request, supported)
}

// nativeOr returns a path's own set of kernels of type K, if it has one.
func nativeOr[K any](path Path, portable K) K {
	for _, kernels := range native[path] {
		if kernels, ok := kernels.(K); ok {
			return kernels
		}
	}
	return portable
}
