// Command gen writes the assembly of package vec. Each kernel is described once,
// over the 64-byte vectors of a machine, and emitted for every instruction set
// and lane type.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("amd64")
	prefixTable := declarePrefixTable()
	for _, avx512 := range []bool{false, true} {
		for _, laneBytes := range []int{2, 4, 8} {
			m := integers{machine{avx512, laneBytes, prefixTable}}
			price(m)
			cheapest(m)
			straddle(m)
			addInside(m)
			displace(m)
			manhattan(m)
		}
	}
	Generate()
}
