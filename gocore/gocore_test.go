package gocore_test

import (
	"fmt"

	"graphmover/gocore"
)

func ExampleVectorPaths() {
	fmt.Println(gocore.VectorPaths()[0])
	// Output: portable
}
