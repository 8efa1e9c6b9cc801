package ot

import (
	"context"
	"errors"
	"fmt"
	"math"

	"graphmover/gocore/internal/vec"
)

// ErrNotConverged marks a Sinkhorn solve that ran out of iterations.
var ErrNotConverged = errors.New("no convergence")

// Smoothing says how to solve an entropic problem.
type Smoothing struct {
	Reg float64 // The weight of the entropy, which is 1/lambda.

	// Iterations is the most to make. With a Tolerance of 0, exactly that many plain ones are made.
	Iterations int
	// Tolerance is the mass that may be misplaced, as a share of the whole.
	Tolerance float64
}

// DefaultSmoothing converges far enough that costs are good to about nine digits.
func DefaultSmoothing(reg float64) Smoothing { return Smoothing{reg, 100_000, 1e-9} }

// A Report describes an entropic solution.
type Report struct {
	Cost          float64 // Of transport alone, without the entropy.
	Iterations    int
	MarginalError float64 // The L1 error of the column sums, over the whole mass. Row sums are exact.
}

// An Entropic solves a [Problem] with entropic smoothing. It reuses its memory from one to the next.
type Entropic struct {
	*Sinkhorn[float64]
	grid    vec.Grid
	exact   *EMD
	newton  newton
	problem Problem
	mass    float64

	rowIndex, colIndex []int // The lines that have weight.
}

// NewEntropic returns a solver with no memory yet.
func NewEntropic() *Entropic {
	return &Entropic{Sinkhorn: NewSinkhorn[float64](), grid: vec.GridKernels(vec.Active()), exact: NewEMD()}
}

// EntropicBytes bounds the memory that an Entropic needs for a problem of that shape.
func EntropicBytes(rows, cols int) float64 { return 2.5 * EMDBytes(rows, cols+16) }

// Beyond this many times Reg in the range of costs, plain iterations take too long to get near.
const steepRange = 200

// Solve solves the problem. If plan is not nil it must hold zeros, and receives the plan.
func (e *Entropic) Solve(ctx context.Context, problem Problem, smoothing Smoothing, plan []float64) (report Report, err error) {
	if !(smoothing.Reg > 0 && smoothing.Iterations > 0) {
		return report, fmt.Errorf("reg and the iterations must be positive, not %v and %d", smoothing.Reg, smoothing.Iterations)
	}
	if err := e.load(ctx, problem); err != nil {
		return report, err
	}
	least, greatest := e.grid.Range(problem.Cost)
	if math.IsNaN(least) {
		return report, problem.nonFiniteCost()
	} else if len(e.rowIndex)*len(e.colIndex) < len(problem.Cost) {
		least, greatest = e.grid.Range(e.cost)
	}
	if smoothing.Tolerance > 0 && greatest/steepRange-least/steepRange > smoothing.Reg {
		err = e.startFromExact(ctx, smoothing.Reg)
	} else {
		e.startFromCosts(least, greatest, smoothing.Reg)
	}
	if err != nil {
		return report, err
	}
	e.begin()
	if report.Iterations, err = e.converge(ctx, smoothing); err != nil {
		return report, err
	}
	report.MarginalError = e.marginalError()

	e.writePlan(plan)
	if report.Cost = e.Costs()[0] * e.mass; report.Cost-report.Cost != 0 {
		return report, errCostOverflows
	}
	return report, nil
}

// load copies in the lines that have weight, and pads the rows to whole vectors.
func (e *Entropic) load(ctx context.Context, p Problem) error {
	totalA, totalB, err := p.totals()
	if err != nil {
		return err
	}
	e.problem, e.mass = p, totalA
	e.rowIndex, e.colIndex = weighty(e.rowIndex, p.A, totalA, p.Rows), weighty(e.colIndex, p.B, totalB, p.Cols)
	width := vec.Quarter[float64]()
	e.Reset(len(e.rowIndex), vec.Vectors[float64](len(e.colIndex)), true)
	grow(len(e.kernel), &e.cost)

	clear(e.B)
	for c, j := range e.colIndex {
		e.B[c] = share(p.B, j, totalB, p.Cols)
	}
	for r, i := range e.rowIndex {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		weight := share(p.A, i, totalA, p.Rows)
		for lane := r * width; lane < (r+1)*width; lane++ {
			e.A[lane], e.U[lane] = weight, 1
		}
		row := e.cost[r*len(e.B):][:len(e.B)]
		if len(e.colIndex) == p.Cols {
			copy(row, p.row(i))
		} else {
			for c, j := range e.colIndex {
				row[c] = p.row(i)[j]
			}
		}
		pad(row, len(e.colIndex))
	}
	return nil
}

func pad(row []float64, cols int) {
	for c := cols; c < len(row); c++ {
		row[c] = row[cols-1]
	}
}

func share(weights []float64, i int, total float64, n int) float64 {
	if len(weights) == 0 {
		return 1 / float64(n)
	}
	return weights[i] / total
}

// weighty lists the lines whose share of the mass is not negligible.
func weighty(index []int, weights []float64, total float64, n int) []int {
	index = index[:0]
	for i := range n {
		if share(weights, i, total, n) > 1e-50 {
			index = append(index, i)
		}
	}
	return index
}

// deepest bounds the logarithms of the kernel, so that their differences stay finite.
const deepest = -1e300

func (e *Entropic) startFromCosts(least, greatest, reg float64) {
	if lambda := 1 / reg; max(-least, greatest)*lambda < -deepest {
		e.flat.Scale(e.logKernel, e.cost, -lambda)
		return
	}
	for k, cost := range e.cost {
		e.logKernel[k] = max((least-cost)/reg, deepest)
	}
}

// startFromExact starts from the potentials of the problem without smoothing.
// However small reg is, the solution then lies only a few times reg away.
func (e *Entropic) startFromExact(ctx context.Context, reg float64) error {
	if _, err := e.exact.Solve(ctx, e.problem); err != nil {
		return err
	}
	u, v := make([]float64, e.problem.Rows), make([]float64, e.problem.Cols)
	e.exact.Potentials(u, v)
	// Slack within the potentials' rounding is none; over a tiny reg it would forbid the plan.
	rounding := e.exact.ceiling * 0x1p-44
	for r, i := range e.rowIndex {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		row := e.logKernel[r*len(e.B):][:len(e.B)]
		for c, j := range e.colIndex {
			slack := e.problem.row(i)[j] - u[i] - v[j]
			if row[c] = 0; slack > rounding+(math.Abs(u[i])+math.Abs(v[j]))*0x1p-50 {
				row[c] = max(-slack/reg, deepest)
			}
		}
		pad(row, len(e.colIndex))
	}
	return nil
}

func (e *Entropic) marginalError() (sum float64) {
	for j, weight := range e.B {
		sum += math.Abs(e.v[j]*e.colSums[j] - weight)
	}
	return sum
}

// converge iterates, and lets Newton's method take over whenever that is slow.
func (e *Entropic) converge(ctx context.Context, smoothing Smoothing) (iterations int, err error) {
	const slow = 0.8
	for previous := math.Inf(1); iterations < smoothing.Iterations; {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		e.absorbIfOversized()
		e.iterate()
		if iterations++; smoothing.Tolerance == 0 {
			continue
		}
		misplaced := e.marginalError()
		if misplaced > max(slow*previous, smoothing.Tolerance) {
			iterations += e.newton.step(ctx, e, misplaced, smoothing.Iterations-iterations)
			misplaced = 0 // Stay with Newton.
		}
		if previous = misplaced; e.marginalError() <= smoothing.Tolerance {
			return iterations, nil
		}
	}
	if smoothing.Tolerance == 0 {
		return iterations, nil
	}
	return 0, fmt.Errorf("%w: after %d Sinkhorn iterations the marginal error is %.3g, above the tolerance %g",
		ErrNotConverged, iterations, e.marginalError(), smoothing.Tolerance)
}

func (e *Entropic) writePlan(plan []float64) {
	if plan == nil {
		return
	}
	for r, i := range e.rowIndex {
		row, factor := plan[i*e.problem.Cols:][:e.problem.Cols], e.u[r*vec.Quarter[float64]()]
		e.flat.Multiply(e.byCol, e.kernel[r*len(e.B):], e.v, factor)
		e.flat.Scale(e.byCol, e.byCol, e.mass)
		if len(e.colIndex) == len(row) {
			copy(row, e.byCol)
			continue
		}
		for c, j := range e.colIndex {
			row[j] = e.byCol[c]
		}
	}
}

// Forget drops the solver's references to the last problem's slices.
func (e *Entropic) Forget() {
	e.problem = Problem{}
	e.exact.Forget()
}
