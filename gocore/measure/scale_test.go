package measure_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"graphmover/gocore/measure"
)

func TestMomentsEqualGonumsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ offset, spread float64 }{{0, 1}, {-1e9, 1}, {3e100, 1e99}, {0, 1e-100}, {0.1, 0}, {0, 0}} {
		column := make([]float64, 1000)
		for k := range column {
			column[k] = c.offset + c.spread*random.NormFloat64()
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		if c.spread == 0 {
			deviation = 1
		}
		var got, sorted [2]float64
		if err := measure.Moments(t.Context(), column, got[:1], got[1:]); err != nil {
			t.Fatal(err)
		}
		if math.Abs(got[0]-mean) > 1e-13*(math.Abs(mean)+deviation) || math.Abs(got[1]/deviation-1) > 1e-7 {
			t.Errorf("%+v: got %v, want %v and %v", c, got, mean, deviation)
		}
		slices.Sort(column)
		if err := measure.Moments(t.Context(), column, sorted[:1], sorted[1:]); err != nil || sorted != got {
			t.Errorf("%+v: sorting gives %v in place of %v, and the error %v", c, sorted, got, err)
		}
	}
}
