// Package gocore is the root of graphmover's Go library, which compares graphs
// by optimal transport and knows nothing of Python.
//
// Graphs enter as a [graphmover/gocore/graph.Batch]. A measure such as
// [graphmover/gocore/measure/wwls] embeds each graph once and offers a comparer,
// and [graphmover/gocore/pairwise] runs comparers over many pairs.
// docs/architecture.md explains how the packages fit together.
package gocore

import "graphmover/gocore/internal/vec"

// VectorPath names the instruction set in use: "avx512", "avx2" or "portable".
// It also returns an error if GRAPHMOVER_SIMD asks for one that the CPU does not have.
func VectorPath() (string, error) { return string(vec.Active()), vec.RequestErr() }

// VectorPaths lists the instruction sets that this CPU can run, slowest first.
func VectorPaths() []string {
	var names []string
	for _, path := range vec.Supported() {
		names = append(names, string(path))
	}
	return names
}
