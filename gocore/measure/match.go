package measure

import (
	"context"
	"encoding/binary"
	"math"

	"graphmover/gocore/ot"
	"graphmover/gocore/wl"
	"graphmover/gocore/work"
)

// A Matching is a plan between the nodes of two graphs, with its costs, row by row.
type Matching struct{ Plan, Cost []float64 }

// Match solves the problem between the two graphs of a batch, the first as the
// rows. A nil smoothing means exactly.
func Match(ctx context.Context, graphs *Graphs, ground Ground, smoothing *ot.Smoothing) (Matching, error) {
	row, col := int(graphs.ClassOf[1]), int(graphs.ClassOf[0])
	if err := work.CheckMemory(TransportBytes(ot.Smoothed(ot.Smoothing{}), graphs.Points(row), graphs.Points(col)), "matching the graphs"); err != nil {
		return Matching{}, err
	}
	problem, err := ground.Pose(ctx, row, col)
	if err != nil {
		return Matching{}, err
	}
	m := Matching{Plan: make([]float64, len(problem.Cost)), Cost: problem.Cost}
	if smoothing != nil {
		_, err = ot.SolveSmoothed(ctx, problem, *smoothing, m.Plan)
		return m, err
	}
	emd := ot.NewEMD()
	if _, err := emd.Solve(ctx, problem); err != nil {
		return Matching{}, err
	}
	emd.Plan(m.Plan)
	m.shareEvenly(problem.Rows, problem.Cols, problem.Cols, 1)
	m.shareEvenly(problem.Cols, problem.Rows, 1, problem.Cols)
	return m, nil
}

// shareEvenly averages the plan over lines with equal costs, among which a solver picks arbitrarily.
func (m Matching) shareEvenly(lines, length, lineStep, step int) {
	equals, bytes := map[wl.Hash][]int{}, make([]byte, 8*length)
	for line := range lines {
		for k := range length {
			binary.LittleEndian.PutUint64(bytes[8*k:], math.Float64bits(m.Cost[line*lineStep+k*step]))
		}
		hash := wl.HashBytes(bytes)
		equals[hash] = append(equals[hash], line*lineStep)
	}
	for _, starts := range equals {
		for k := 0; k < length && len(starts) > 1; k++ {
			var sum float64
			for _, start := range starts {
				sum += m.Plan[start+k*step]
			}
			for _, start := range starts {
				m.Plan[start+k*step] = sum / float64(len(starts))
			}
		}
	}
}

// Renumbered returns the matching with the two graphs' nodes in their original order.
func (m Matching) Renumbered(graphs *Graphs) Matching {
	original := func(g int) []int32 {
		if first, end := graphs.Nodes(g); first < end {
			return graphs.Original[first:end]
		}
		return []int32{0}
	}
	rows, cols := original(0), original(1)
	out := Matching{make([]float64, len(m.Plan)), make([]float64, len(m.Plan))}
	for i, row := range rows {
		for j, col := range cols {
			from, to := i*len(cols)+j, int(row)*len(cols)+int(col)
			out.Plan[to], out.Cost[to] = m.Plan[from], m.Cost[from]
		}
	}
	return out
}
