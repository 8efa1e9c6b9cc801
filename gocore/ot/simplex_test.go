package ot

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"graphmover/gocore/internal/vec"
)

// pose fills the solver with a random problem, and returns its masses.
func pose[T Integer](s *Simplex[T], random *rand.Rand, rows, cols int, maxCost, maxWeight int64) (supply, demand []int64) {
	s.Reset(rows, cols)
	clear(s.Strip(s.strips() - 1))
	var totalSupply, totalDemand int64
	for i := range rows {
		s.Supply[i] = 1 + random.Int64N(maxWeight)
		totalSupply += s.Supply[i]
		for j := range cols {
			*s.Cell(i, j) = T(random.Int64N(maxCost + 1))
		}
	}
	for j := range cols {
		weight := 1 + random.Int64N(maxWeight)
		s.Demand[j], totalDemand = weight*totalSupply, totalDemand+weight
	}
	for i := range rows {
		s.Supply[i] *= totalDemand
	}
	return slices.Clone(s.Supply), slices.Clone(s.Demand)
}

// certify proves a solution optimal by linear programming duality, in unbounded integers.
func certify[T Integer](t *testing.T, s *Simplex[T], supply, demand []int64) {
	t.Helper()
	slack := func(i, j int) *big.Int {
		x := big.NewInt(int64(*s.Cell(i, j)))
		return x.Sub(x, big.NewInt(int64(s.RowPotential(i)))).Sub(x, big.NewInt(int64(s.ColPotential(j))))
	}
	cost := new(big.Int)
	for flow := range s.Flows() {
		if flow.Mass < 0 || slack(flow.Row, flow.Col).Sign() != 0 {
			t.Fatalf("%d by %d: flow %v has slack %v", s.rows, s.cols, flow, slack(flow.Row, flow.Col))
		}
		supply[flow.Row] -= flow.Mass
		demand[flow.Col] -= flow.Mass
		cost.Add(cost, new(big.Int).Mul(big.NewInt(flow.Mass), big.NewInt(int64(*s.Cell(flow.Row, flow.Col)))))
	}
	if slices.ContainsFunc(append(supply, demand...), func(left int64) bool { return left != 0 }) {
		t.Fatalf("%d by %d: the plan leaves %v and %v", s.rows, s.cols, supply, demand)
	}
	for i := range s.rows {
		for j := range s.cols {
			if slack(i, j).Sign() < 0 {
				t.Fatalf("%d by %d: the duals are infeasible at %d, %d", s.rows, s.cols, i, j)
			}
		}
	}
	if want, _ := cost.Float64(); max(s.Cost()-want, want-s.Cost()) > want*0x1p-52 {
		t.Fatalf("%d by %d: cost %v, want %v", s.rows, s.cols, s.Cost(), want)
	}
}

func TestSimplexIsOptimal(t *testing.T) {
	t.Run("int16", checkOptimal[int16])
	t.Run("int32", checkOptimal[int32])
	t.Run("int64", checkOptimal[int64])
}

func checkOptimal[T Integer](t *testing.T) {
	// Both sides of every vector width, of a word of edges, and of a tall strip.
	sizes := []int{1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 34, 63, 64, 65, 128, 129}
	random, s := rand.New(rand.NewPCG(3, 4)), NewSimplex[T]()
	for _, rows := range sizes {
		for _, cols := range sizes[:len(sizes)-1] {
			widest := int64(vec.Max[T]()-1) / int64(max(rows, cols)+1)
			if !Fits[T](rows, cols, uint64(widest)) || Fits[T](rows, cols, uint64(widest)+1) {
				t.Fatalf("%d by %d: Fits does not switch at %d", rows, cols, widest)
			}
			// Few distinct costs and equal masses make nearly every pivot a tie.
			for _, limits := range [][2]int64{{0, 1}, {2, 1}, {widest, 5}} {
				supply, demand := pose(s, random, rows, cols, limits[0], limits[1])
				if err := s.Solve(t.Context()); err != nil {
					t.Fatal(err)
				}
				certify(t, s, slices.Clone(supply), slices.Clone(demand))
				for j := range cols {
					*s.Cell(random.IntN(rows), j) = T(random.Int64N(limits[0] + 1))
				}
				if err := s.Resolve(t.Context()); err != nil {
					t.Fatal(err)
				}
				certify(t, s, supply, demand)
			}
		}
	}
}

func TestSimplexOnBothClocks(t *testing.T) {
	random, s := rand.New(rand.NewPCG(5, 6)), NewSimplex[int32]()
	for _, nodes := range []int{maxShortTour, maxShortTour + 1} {
		supply, demand := pose(s, random, nodes-3, 3, 1000, 3)
		if err := s.Solve(t.Context()); err != nil {
			t.Fatal(err)
		}
		certify(t, s, supply, demand)
	}
}

func TestSimplexStopsWhenCancelled(t *testing.T) {
	s := NewSimplex[int32]()
	pose(s, rand.New(rand.NewPCG(7, 8)), 300, 300, 1e6, 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want cancellation", err)
	}
}

func TestSimplexReusesItsMemory(t *testing.T) {
	random, s := rand.New(rand.NewPCG(9, 10)), NewSimplex[int16]()
	supply, demand := pose(s, random, 40, 30, 100, 3)
	allocations := testing.AllocsPerRun(5, func() {
		s.Reset(40, 30)
		copy(s.Supply, supply)
		copy(s.Demand, demand)
		if err := s.Solve(context.Background()); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("a solve allocates %v times", allocations)
	}
}

func BenchmarkEMD(b *testing.B) {
	random := rand.New(rand.NewPCG(11, 12))
	problems := make([]Problem, 256) // Enough that the branch predictor cannot learn them.
	for k := range problems {
		problems[k] = Problem{Rows: 30, Cols: 30, Cost: make([]float64, 900)}
		for cell := range problems[k].Cost {
			problems[k].Cost[cell] = random.Float64()
		}
	}
	emd := NewEMD()
	for k := 0; b.Loop(); k++ {
		if _, err := emd.Solve(b.Context(), problems[k%len(problems)]); err != nil {
			b.Fatal(err)
		}
	}
}
