package fgw

import (
	"context"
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

	m                 []float64
	c, d              matrix
	cT, dT            []float64
	directed          bool
	plan, image       []float64 // T and H(T).
	step, stepImage   []float64
	gradient, product []float64
	nudge, best       []float64
}

func newSolver(alpha float64) *solver {
	path := vec.Active()
	return &solver{alpha: alpha, emd: ot.NewEMD(), flat: vec.FlatKernels[float64](path), tiles: vec.TileKernels[float64](path)}
}

// solve returns the least value of some descents, and leaves its plan. They all
// start from the uniform plan, or for identical graphs from the identity, but break ties differently.
func (s *solver) solve(ctx context.Context, m []float64, c, d matrix, identical bool, descents int) (float64, error) {
	rows, cols := c.Rows, d.Rows
	s.m, s.c, s.d = m, c, d
	s.cT, s.dT = measure.Transpose(s.cT, c.Data, rows, rows), measure.Transpose(s.dT, d.Data, cols, cols)
	s.directed = !slices.Equal(s.cT, c.Data) || !slices.Equal(s.dT, d.Data)
	for _, scratch := range []*[]float64{&s.plan, &s.image, &s.step, &s.stepImage, &s.gradient, &s.product, &s.nudge, &s.best} {
		*scratch = measure.Zeros(*scratch, rows, cols)
	}
	least, random := math.Inf(1), rand.NewPCG(0, 0)
	for descent := range descents {
		for k := 0; descent > 0 && k < len(s.nudge); k++ {
			s.nudge[k] = float64(random.Uint64()>>40) * 0x1p-54
		}
		value, err := s.descend(ctx, identical)
		if err != nil {
			return 0, err
		}
		if value < least {
			least = value
			copy(s.best, s.plan)
		}
	}
	return least, nil
}

func (s *solver) descend(ctx context.Context, identical bool) (float64, error) {
	const tolerance, maxSteps = 1e-9, 10_000
	m, c, d, rows, cols := s.m, s.c, s.d, s.c.Rows, s.d.Rows
	clear(s.plan)
	for k := range s.plan {
		if !identical {
			s.plan[k] = 1 / float64(rows*cols)
		} else if k%(cols+1) == 0 {
			s.plan[k] = 1 / float64(rows)
		}
	}
	s.apply(ctx, s.image, s.plan)

	constant := meanSquare(c.Data) + meanSquare(d.Data)
	value := (1-s.alpha)*floats.Dot(m, s.plan) + s.alpha*(constant-2*floats.Dot(s.image, s.plan))
	for step := range maxSteps {
		gain, err := s.improve(ctx, step == 0)
		if err != nil {
			return 0, err
		}
		if value -= gain; gain <= tolerance*max(value, 1) {
			break
		}
	}
	return max(value, 0), nil
}

// improve moves the plan towards the vertex that its gradient favours, as far as is best.
func (s *solver) improve(ctx context.Context, first bool) (gain float64, err error) {
	s.flat.Scale(s.gradient, s.m, 1-s.alpha)
	s.flat.Mix(s.gradient, s.image, 1, -4*s.alpha)
	copy(s.step, s.nudge)
	s.flat.Mix(s.step, s.gradient, 1, 1)
	if first {
		_, err = s.emd.Solve(ctx, ot.Problem{Rows: s.c.Rows, Cols: s.d.Rows, Cost: s.step})
	} else {
		_, err = s.emd.Resolve(ctx)
	}
	if err != nil {
		return 0, err
	}
	clear(s.step)
	s.emd.Plan(s.step)
	s.apply(ctx, s.stepImage, s.step)
	s.flat.Mix(s.step, s.plan, 1, -1)
	s.flat.Mix(s.stepImage, s.image, 1, -1)

	curvature, slope, length := -2*s.alpha*s.flat.Dot(s.stepImage, s.step), s.flat.Dot(s.gradient, s.step), 0.0
	if curvature > 0 {
		length = max(0, min(-slope/(2*curvature), 1))
	} else if curvature+slope < 0 {
		length = 1
	}
	s.flat.Mix(s.plan, s.step, 1, length)
	s.flat.Mix(s.image, s.stepImage, 1, length)
	return -length * (slope + length*curvature), ctx.Err()
}

// apply sets image to H(plan).
func (s *solver) apply(ctx context.Context, image, plan []float64) {
	rows, cols := s.c.Rows, s.d.Rows
	sides := [][2][]float64{{s.c.Data, s.dT}, {s.cT, s.d.Data}}
	if !s.directed {
		sides = sides[:1]
	}
	for side, factors := range sides {
		product := vec.Dense(rows, cols, s.product)
		s.multiply(ctx, product, vec.Dense(rows, cols, plan), vec.Dense(cols, cols, factors[1]), false)
		s.multiply(ctx, vec.Dense(rows, cols, image), vec.Dense(rows, rows, factors[0]), product, side > 0)
	}
	if s.directed {
		s.flat.Scale(image, image, 0.5)
	}
}

// multiply goes band by band, to stay interruptible.
func (s *solver) multiply(ctx context.Context, c, a, b matrix, add bool) {
	const band = 48
	for top := 0; top < c.Rows && ctx.Err() == nil; top += band {
		s.tiles.Product(c.Band(top, min(top+band, c.Rows)), a.Band(top, min(top+band, c.Rows)), b, false, add)
	}
}

// cellCosts returns costs whose sum under the best plan is its value.
func (s *solver) cellCosts(ctx context.Context) []float64 {
	s.apply(ctx, s.image, s.best)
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
