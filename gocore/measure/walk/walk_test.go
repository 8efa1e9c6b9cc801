package walk

import (
	"math"
	"testing"

	"graphmover/gocore/internal/graphtest"
	"graphmover/gocore/measure"
)

func TestASumThatCannotEndIsAnError(t *testing.T) {
	graphs, err := measure.NewGraphs(t.Context(), graphtest.Random(t, 1, 3, 6), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, decay := range []float64{-1, 0, math.NaN()} {
		if _, err := Embed(t.Context(), graphs, Settings{Decay: decay}); err == nil {
			t.Errorf("a decay of %v passed", decay)
		}
	}
	if _, err := sum(t.Context(), func(int) float64 { return math.NaN() }); err == nil {
		t.Error("a sum of NaN passed")
	}
}
