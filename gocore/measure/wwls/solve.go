package wwls

import (
	"context"
	"math"

	"graphmover/gocore/internal/vec"
	"graphmover/gocore/ot"
)

// The largest dense layout of a whole cloud that is kept from one pair to the next.
const residentBytes = 4 << 20

const unlimited = math.MaxFloat64

// A solver finds distances whose ground costs fit in a T. The cloud in focus
// makes the columns, one point to a lane; the other cloud makes the rows.
type solver[T ot.Integer] struct {
	kernels vec.Transport[T]
	simplex *ot.Simplex[T]

	resident *Cloud // The cloud that dense holds in full, if any.
	dense    []T    // For each strip of points: their sizes, then a row of counts for every slot.
}

func newSolver[T ot.Integer]() *solver[T] {
	return &solver[T]{kernels: vec.TransportKernels[T](vec.Active()), simplex: ot.NewSimplex[T]()}
}

// distance solves the problem that fillCosts has set up, unless a bound shows it to be above the limit.
func (s *solver[T]) distance(ctx context.Context, o *overlap, other *Cloud, limit float64) (float64, error) {
	// Scaling each side by the other's total makes all masses whole.
	for i, weight := range o.y.Weights[other.Start:other.End] {
		s.simplex.Supply[i] = int64(weight) * o.cloud.Mass
	}
	for j, weight := range o.x.Weights[o.cloud.Start:o.cloud.End] {
		s.simplex.Demand[j] = int64(weight) * other.Mass
	}
	if limit < unlimited && s.simplex.Exceeds(limit*(1+slack)*float64(o.cloud.Mass*other.Mass)) {
		return math.Inf(1), nil
	}
	if err := s.simplex.Solve(ctx); err != nil {
		return 0, err
	}
	return s.simplex.Cost() / float64(o.cloud.Mass*other.Mass), nil
}

func (s *solver[T]) fillCosts(ctx context.Context, o *overlap, other *Cloud) error {
	rows := o.y.Points[other.Start:other.End]
	s.simplex.Reset(len(rows), o.cloud.len())
	width, strips := vec.Width[T](), vec.Vectors[T](o.cloud.len())
	size := (len(o.shared) + 2) * width
	stale, step := s.resident != o.cloud, size
	if stale {
		s.resident = o.cloud
		if strips*(len(o.shared)+2)*vec.Bytes > residentBytes { // Take the strips in turn.
			s.resident, step = nil, 0
		}
		s.dense = vec.Grow(s.dense, (strips-1)*step+size)
	}
	for k := range strips {
		if ctx.Err() != nil {
			s.resident = nil
			return ctx.Err()
		}
		first := o.cloud.Start + k*width
		points, dense := o.x.Points[first:min(first+width, o.cloud.End)], s.dense[k*step:][:size]
		if stale {
			layOut(o, points, dense)
		}
		s.kernels.Manhattan(s.simplex.Strip(k), rows, o.y.Terms, o.slot, dense[width:], dense[:len(points)])
	}
	return nil
}

func layOut[T ot.Integer](o *overlap, points []vec.Span, dense []T) {
	clear(dense)
	for lane, point := range points {
		for _, term := range o.x.terms(point) {
			dense[lane] += T(term.Low)
			if slot := o.slotOf(term); slot != 0 {
				dense[(slot+1)*vec.Width[T]()+lane] = T(term.Low)
			}
		}
	}
}

func (s *solver[T]) copyCosts(costs []float64, cols int) {
	width := vec.Width[T]()
	for left := 0; left < cols; left += width {
		strip := s.simplex.Strip(left / width)
		for row := range len(costs) / cols {
			out := costs[row*cols+left:][:min(width, cols-left)]
			for lane, cost := range strip[row*width:][:len(out)] {
				out[lane] = float64(cost)
			}
		}
	}
}
