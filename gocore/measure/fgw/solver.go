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
	terms             [2]side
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
	if identical {
		clear(s.plan)
		for i := range rows {
			s.plan[i*cols+i] = 1 / float64(rows)
		}
		s.apply(ctx, s.image, s.plan)
	} else {
		s.startUniform()
	}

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

// startUniform sets the plan and its image, which has rank one for each direction.
func (s *solver) startUniform() {
	rows, cols := s.c.Rows, s.d.Rows
	for k := range s.plan {
		s.plan[k], s.image[k] = 1/float64(rows*cols), 0
	}
	sides, sums := s.sides(), s.product[:cols]
	for _, side := range sides {
		clear(sums)
		for l := range cols {
			s.flat.Mix(sums, side.right.Row(l), 1, 1)
		}
		for i := range rows {
			share := floats.Sum(side.left.Row(i)) / float64(rows*cols*len(sides))
			s.flat.Mix(s.image[i*cols:][:cols], sums, 1, share)
		}
	}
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

// A side is one term of H: left T right.
type side struct{ left, leftTransposed, right matrix }

func (s *solver) sides() []side {
	cT, dT := vec.Dense(s.c.Rows, s.c.Rows, s.cT), vec.Dense(s.d.Rows, s.d.Rows, s.dT)
	s.terms = [2]side{{s.c, cT, dT}, {cT, s.c, s.d}}
	if s.directed {
		return s.terms[:]
	}
	return s.terms[:1]
}

// apply sets image to H(plan). A vertex has few cells, so the product with the
// larger graph's paths goes cell by cell, and only the smaller's is dense.
func (s *solver) apply(ctx context.Context, image, plan []float64) {
	const band = 48 // Rows between two looks at the context.
	rows, cols, sides := s.c.Rows, s.d.Rows, s.sides()
	half, result := vec.Dense(cols, rows, s.product), vec.Dense(rows, cols, image)
	for k, side := range sides {
		clear(s.product)
		for i := 0; i < rows && (i%band > 0 || ctx.Err() == nil); i++ {
			for j, mass := range plan[i*cols:][:cols] {
				if mass != 0 {
					s.flat.Mix(half.Row(j), side.leftTransposed.Row(i), 1, mass/float64(len(sides)))
				}
			}
		}
		for top := 0; top < rows && ctx.Err() == nil; top += band {
			bottom := min(top+band, rows)
			s.tiles.Product(result.Band(top, bottom), half.Block(0, cols, top, bottom), side.right, true, k > 0)
		}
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
