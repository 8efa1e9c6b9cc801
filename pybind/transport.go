package pybind

import (
	"context"
	"sync"

	"graphmover/gocore/ot"
	"graphmover/gocore/work"
)

func problem(a, b, costs int64) ot.Problem {
	return ot.Problem{
		Rows: shape(costs)[0], Cols: shape(costs)[1],
		A: view[float64](a), B: view[float64](b), Cost: view[float64](costs),
	}
}

// requireBesidePlan counts the plan too, since the system does not until it is written.
func requireBesidePlan(method ot.Method, p ot.Problem) {
	work.RequireMemory(method.Bytes(p.Rows, p.Cols)+8*float64(len(p.Cost)), "the transport problem and its plan")
}

// solveInto fills an array of zeros with the plan, u, v and the cost, in that order.
func solveInto(ctx context.Context, emd *ot.EMD, p ot.Problem, out []float64) (err error) {
	if out[len(out)-1], err = emd.Solve(ctx, p); err != nil {
		return err
	}
	plan, potentials := out[:len(p.Cost)], out[len(p.Cost):]
	emd.Plan(plan)
	emd.Potentials(potentials[:p.Rows], potentials[p.Rows:][:p.Cols])
	return nil
}

// EMD solves one problem into out; see solveInto. The weights a and b may be 0.
func EMD(job int64, workers int, a, b, costs, out int64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (blob, error) {
		p := problem(a, b, costs)
		requireBesidePlan(ot.Exact(), p)
		return nil, solveInto(ctx, ot.NewEMD(), p, view[float64](out))
	})
}

var smallSolvers = sync.Pool{New: func() any { return ot.NewEMD() }}

// SmallEMD is EMD without a job, for problems that take less time than starting one.
func SmallEMD(a, b, costs, out int64) (bool, error) {
	return guard(func() error {
		emd := smallSolvers.Get().(*ot.EMD)
		defer smallSolvers.Put(emd)
		defer emd.Forget() // Python may free the arrays, and Go may then reuse their addresses.
		return solveInto(context.Background(), emd, problem(a, b, costs), view[float64](out))
	})
}

// EMDMany fills out with the optimal costs of many problems. Each row of the
// array problems holds the ids of one problem's a, b and costs.
func EMDMany(job int64, workers int, problems, out int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		return nil, ot.SolveMany(ctx, pool, ot.Exact(), problemList(problems), view[float64](out))
	})
}

// Sinkhorn fills an array of zeros with the plan, the iterations, the marginal
// error and the cost. The last parameters are the fields of [ot.Smoothing].
func Sinkhorn(job int64, workers int, a, b, costs, out int64, reg float64, iterations int, tolerance float64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (blob, error) {
		p, values := problem(a, b, costs), view[float64](out)
		smoothing := ot.Smoothing{Reg: reg, Iterations: iterations, Tolerance: tolerance}
		requireBesidePlan(ot.Smoothed(smoothing), p)
		report, err := ot.SolveSmoothed(ctx, p, smoothing, values[:len(p.Cost)])
		copy(values[len(p.Cost):], []float64{float64(report.Iterations), report.MarginalError, report.Cost})
		return nil, err
	})
}

// SinkhornMany is EMDMany with smoothing.
func SinkhornMany(job int64, workers int, problems, out int64, reg float64, iterations int, tolerance float64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		method := ot.Smoothed(ot.Smoothing{Reg: reg, Iterations: iterations, Tolerance: tolerance})
		return nil, ot.SolveMany(ctx, pool, method, problemList(problems), view[float64](out))
	})
}

func problemList(table int64) []ot.Problem {
	ids := cast[[3]int64](view[int64](table))
	problems := make([]ot.Problem, len(ids))
	for k, id := range ids {
		problems[k] = problem(id[0], id[1], id[2])
	}
	return problems
}
