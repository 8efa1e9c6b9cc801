package ot

import (
	"context"
	"fmt"
	"sync"

	"graphmover/gocore/work"
)

// A Solver finds the cost of one problem after another, on one thread.
type Solver func(context.Context, Problem) (cost float64, err error)

// A Method makes Solvers, and knows how much memory one needs for a shape.
type Method struct {
	NewSolver func() Solver
	Bytes     func(rows, cols int) float64
}

// Exact is the method of [EMD].
func Exact() Method { return Method{func() Solver { return NewEMD().Solve }, EMDBytes} }

// Smoothed is the method of [Entropic].
func Smoothed(smoothing Smoothing) Method {
	solve := func(ctx context.Context, problem Problem) (float64, error) {
		report, err := SolveSmoothed(ctx, problem, smoothing, nil)
		return report.Cost, err
	}
	return Method{func() Solver { return solve }, EntropicBytes}
}

// Fresh memory takes as long as a few iterations do, so solvers of modest size are kept.
var entropics = sync.Pool{New: func() any { return NewEntropic() }}

const mostPooledCells = 1 << 21

// SolveSmoothed is [Entropic.Solve] with any solver that is free.
func SolveSmoothed(ctx context.Context, problem Problem, smoothing Smoothing, plan []float64) (Report, error) {
	if len(problem.Cost) > mostPooledCells {
		return NewEntropic().Solve(ctx, problem, smoothing, plan)
	}
	e := entropics.Get().(*Entropic)
	defer entropics.Put(e)
	defer e.Forget()
	return e.Solve(ctx, problem, smoothing, plan)
}

// SolveMany sets costs[k] to the cost of problems[k].
func SolveMany(ctx context.Context, pool work.Pool, method Method, problems []Problem, costs []float64) error {
	var bytes float64
	for _, p := range problems {
		bytes = max(bytes, method.Bytes(p.Rows, p.Cols))
	}
	pool, err := pool.Within(bytes, "solving the largest transport problem")
	if err != nil {
		return err
	}
	pool.Progress.Expect(len(problems))
	return pool.Each(ctx, len(problems), func() work.Task {
		solve := method.NewSolver()
		return func(ctx context.Context, k int) (err error) {
			if costs[k], err = solve(ctx, problems[k]); err != nil {
				return fmt.Errorf("problem %d: %w", k, err)
			}
			pool.Progress.Advance(1)
			return nil
		}
	})
}
