package pybind

import (
	"context"

	"graphmover/gocore/measure"
	"graphmover/gocore/work"
)

// Moments fills the means and the deviations of the columns of some features.
func Moments(job int64, workers int, features, means, deviations int64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (blob, error) {
		return nil, measure.Moments(ctx, view[float64](features), view[float64](means), view[float64](deviations))
	})
}

// Standardise fills out with the features in the units of [Moments].
func Standardise(job int64, workers int, out, features, means, deviations int64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (blob, error) {
		return nil, measure.Standardise(ctx, view[float64](out), view[float64](features), view[float64](means), view[float64](deviations))
	})
}
