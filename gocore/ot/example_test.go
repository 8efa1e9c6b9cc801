package ot_test

import (
	"context"
	"fmt"

	"graphmover/gocore/ot"
)

func ExampleEMD() {
	emd := ot.NewEMD()
	cost, err := emd.Solve(context.Background(), ot.Problem{
		Rows: 2, Cols: 2,
		A:    []float64{0.75, 0.25},
		Cost: []float64{0, 1, 1, 0},
	})
	plan := make([]float64, 4)
	emd.Plan(plan)
	fmt.Println(cost, plan, err)
	// Output: 0.25 [0.5 0.25 0 0.25] <nil>
}
