package ot

import (
	"context"
	"fmt"

	"graphmover/gocore/work"
)

// EMDMany sets costs[k] to the optimal cost of problems[k].
func EMDMany(ctx context.Context, pool work.Pool, problems []Problem, costs []float64) error {
	var bytes float64
	for _, p := range problems {
		bytes = max(bytes, EMDBytes(p.Rows, p.Cols))
	}
	pool, err := pool.Within(bytes, "solving the largest transport problem")
	if err != nil {
		return err
	}
	pool.Progress.Expect(len(problems))
	return pool.Each(ctx, len(problems), func() work.Task {
		emd := NewEMD()
		return func(ctx context.Context, k int) (err error) {
			if costs[k], err = emd.Solve(ctx, problems[k]); err != nil {
				return fmt.Errorf("problem %d: %w", k, err)
			}
			pool.Progress.Advance(1)
			return nil
		}
	})
}
