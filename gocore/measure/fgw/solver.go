package fgw

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/measure"
	"graphmover/gocore/ot"
)

type matrix = vec.Matrix[float64]

// A solver minimises by conditional gradients. Expanding the square leaves
//
//	(1-alpha) <M, T> + alpha (constant - 2 <H(T), T>),  H(T) = (C T Dᵀ + Cᵀ T D) / 2.
type solver struct {
	alpha float64
	emd   *ot.EMD
	flat  vec.Flat[float64]
	tiles vec.Tiles[float64]

	m        []float64
	c, d     matrix
	cT, dT   []float64
	sides    []side
	constant float64

	plan, image       []float64 // T and H(T).
	linear, quadratic float64   // <M, T> and <H(T), T>.

	nudged, gradient  []float64 // (1-alpha) M with the ties broken; the same less 4 alpha H(T).
	start             []float64 // H of the first plan.
	vertexImage, half []float64
	best, nudges      []float64
	random            *rand.PCG // Extends nudges, which are the same for every pair.
}

// A side is one term of H: left T right.
type side struct{ left, leftTransposed, right matrix }

func newSolver(alpha float64) *solver {
	path := vec.Active()
	return &solver{alpha: alpha, emd: ot.NewEMD(), flat: vec.FlatKernels[float64](path), tiles: vec.TileKernels[float64](path), random: rand.NewPCG(0, 0)}
}

// solve returns the least value of some descents, and leaves its plan. They all
// start from the uniform plan, or for identical graphs from the identity, but break ties differently.
func (s *solver) solve(ctx context.Context, m []float64, c, d matrix, identical bool, descents int) (float64, error) {
	s.pose(m, c, d)
	s.begin(ctx, identical)
	for len(s.nudges) < (descents-1)*len(m) {
		s.nudges = append(s.nudges, float64(s.random.Uint64()>>40)*0x1p-54)
	}
	least := math.Inf(1)
	for descent := range descents {
		if s.flat.Scale(s.nudged, m, 1-s.alpha); descent > 0 {
			s.flat.Mix(s.nudged, s.nudges[(descent-1)*len(m):], 1, 1)
		}
		value, err := s.descend(ctx, identical)
		if err != nil {
			return 0, err
		}
		if value < least {
			least, s.best, s.plan = value, s.plan, s.best
		}
	}
	return least, nil
}

func (s *solver) pose(m []float64, c, d matrix) {
	rows, cols := c.Rows, d.Rows
	s.m, s.c, s.d, s.constant = m, c, d, meanSquare(c.Data)+meanSquare(d.Data)
	s.cT, s.dT = measure.Transpose(s.cT, c.Data, rows, rows), measure.Transpose(s.dT, d.Data, cols, cols)
	cT, dT := vec.Dense(rows, rows, s.cT), vec.Dense(cols, cols, s.dT)
	if s.sides = append(s.sides[:0], side{c, cT, dT}); !slices.Equal(s.cT, c.Data) || !slices.Equal(s.dT, d.Data) {
		s.sides = append(s.sides, side{cT, c, d})
	}
	for _, scratch := range []*[]float64{&s.plan, &s.image, &s.nudged, &s.gradient, &s.start, &s.vertexImage, &s.best} {
		*scratch = vec.Grow(*scratch, rows*cols)
	}
	s.half = vec.Grow(s.half, cols*vec.Padded[float64](rows))
}

// begin sets start. The image of the uniform plan has rank one for each side.
func (s *solver) begin(ctx context.Context, identical bool) {
	rows, cols := s.c.Rows, s.d.Rows
	if identical {
		s.firstPlan(identical)
		s.apply(ctx, s.start, movesOf(ctx, s.plan, cols))
		return
	}
	clear(s.start)
	for _, side := range s.sides {
		sums := s.half[:cols]
		clear(sums)
		for l := range cols {
			s.flat.Mix(sums, side.right.Row(l), 1, 1)
		}
		for i := range rows {
			share := floats.Sum(side.left.Row(i)) / float64(rows*cols*len(s.sides))
			s.flat.Mix(s.start[i*cols:][:cols], sums, 1, share)
		}
	}
}

func (s *solver) firstPlan(identical bool) {
	step, mass := 1, 1/float64(len(s.plan))
	if identical {
		step, mass = s.d.Rows+1, 1/float64(s.d.Rows)
		clear(s.plan)
	}
	for k := 0; k < len(s.plan); k += step {
		s.plan[k] = mass
	}
}

func movesOf(ctx context.Context, plan []float64, cols int) iter.Seq[ot.Move] {
	return func(yield func(ot.Move) bool) {
		for k, weight := range plan {
			if weight != 0 && (ctx.Err() != nil || !yield(ot.Move{Row: k / cols, Col: k % cols, Weight: weight})) {
				return
			}
		}
	}
}

func (s *solver) value() float64 {
	return (1-s.alpha)*s.linear + s.alpha*(s.constant-2*s.quadratic)
}

func (s *solver) descend(ctx context.Context, identical bool) (float64, error) {
	const tolerance, maxSteps = 1e-9, 10_000
	s.firstPlan(identical)
	copy(s.image, s.start)
	s.linear, s.quadratic = s.flat.Dot(s.m, s.plan), s.flat.Dot(s.image, s.plan)
	for step := range maxSteps {
		before := s.value()
		if err := s.improve(ctx, step == 0); err != nil {
			return 0, err
		}
		if before-s.value() <= tolerance*max(s.value(), 1) {
			break
		}
	}
	return max(s.value(), 0), nil
}

// improve moves the plan towards the vertex that its gradient favours, as far as is best.
// The vertex has few cells, and the line search needs only those.
func (s *solver) improve(ctx context.Context, first bool) (err error) {
	copy(s.gradient, s.nudged)
	s.flat.Mix(s.gradient, s.image, 1, -4*s.alpha)
	if first {
		_, err = s.emd.Solve(ctx, ot.Problem{Rows: s.c.Rows, Cols: s.d.Rows, Cost: s.gradient})
	} else {
		_, err = s.emd.Resolve(ctx)
	}
	if err != nil {
		return err
	}
	vertex, cols := s.emd.Moves(), s.d.Rows
	if !slices.ContainsFunc(vertex, func(m ot.Move) bool { return m.Weight != s.plan[m.Row*cols+m.Col] }) {
		return nil
	}
	s.apply(ctx, s.vertexImage, slices.Values(vertex))
	linear, cross, quadratic := ot.Total(vertex, s.m, cols), ot.Total(vertex, s.image, cols), ot.Total(vertex, s.vertexImage, cols)

	slope := (1-s.alpha)*(linear-s.linear) - 4*s.alpha*(cross-s.quadratic)
	curvature, length := -2*s.alpha*(quadratic-2*cross+s.quadratic), 0.0
	if curvature > 0 {
		length = max(0, min(-slope/(2*curvature), 1))
	} else if curvature+slope < 0 {
		length = 1
	}
	rest := 1 - length
	s.linear, s.quadratic = rest*s.linear+length*linear, rest*rest*s.quadratic+2*rest*length*cross+length*length*quadratic
	s.flat.Mix(s.image, s.vertexImage, rest, length)
	s.flat.Scale(s.plan, s.plan, rest)
	for _, move := range vertex {
		s.plan[move.Row*cols+move.Col] += length * move.Weight
	}
	return ctx.Err()
}

// apply sets image to H of a plan. The product with the larger graph's paths goes
// cell by cell, in whole vectors, and only the smaller's is dense.
func (s *solver) apply(ctx context.Context, image []float64, plan iter.Seq[ot.Move]) {
	const band = 48 // Rows between two looks at the context.
	rows, cols := s.c.Rows, s.d.Rows
	half, result := vec.Dense(cols, vec.Padded[float64](rows), s.half), vec.Dense(rows, cols, image)
	for k, side := range s.sides {
		clear(s.half)
		for move := range plan {
			s.flat.Mix(half.Row(move.Col), side.leftTransposed.Row(move.Row), 1, move.Weight/float64(len(s.sides)))
		}
		for top := 0; top < rows && ctx.Err() == nil; top += band {
			bottom := min(top+band, rows)
			s.tiles.Product(result.Band(top, bottom), half.Block(0, cols, top, bottom), side.right, true, k > 0)
		}
	}
}

// cellCosts returns costs whose sum under the best plan is its value.
func (s *solver) cellCosts(ctx context.Context) []float64 {
	s.apply(ctx, s.image, movesOf(ctx, s.best, s.d.Rows))
	line := func(m matrix, transposed []float64) (squares []float64) {
		for i := range m.Rows {
			squares = append(squares, (meanSquare(m.Row(i))+meanSquare(transposed[i*m.Rows:][:m.Rows]))/2)
		}
		return squares
	}
	rows, cols, costs := line(s.c, s.cT), line(s.d, s.dT), make([]float64, len(s.m))
	for k := range costs {
		costs[k] = (1-s.alpha)*s.m[k] + s.alpha*max(rows[k/len(cols)]+cols[k%len(cols)]-2*s.image[k], 0)
	}
	return costs
}

func meanSquare(x []float64) float64 { return floats.Dot(x, x) / float64(len(x)) }
