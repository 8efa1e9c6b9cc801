package pybind

import (
	"context"

	"graphmover/gocore/measure"
	"graphmover/gocore/measure/fgw"
	"graphmover/gocore/measure/wwl"
	"graphmover/gocore/measure/wwls"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

// startMeasure is start for a job that needs a spec.
func startMeasure(job int64, workers int, specText string, f func(context.Context, work.Pool, spec) (blob, error)) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		var s spec
		if err := decode(specText, &s); err != nil {
			return nil, err
		}
		return f(ctx, pool, s)
	})
}

// Embed makes the embedding of a batch its job's result.
func Embed(job int64, workers int, specText string, graphs int64, names string) bool {
	return startMeasure(job, workers, specText, func(ctx context.Context, pool work.Pool, s spec) (blob, error) {
		e, err := s.embed(ctx, pool.Progress, graphs, names, false)
		if err != nil {
			return nil, err
		}
		return e.blob(), nil
	})
}

// Keys makes its job's result a key for each graph of an embedding, which is equal for graphs
// that the measure cannot tell apart. Histograms have none: comparing them is quicker than merging.
func Keys(job int64, workers int, x int64) bool {
	return start(job, workers, func(context.Context, work.Pool) (blob, error) {
		e := adopted(x)
		keys := e.graphs.Keys
		if len(keys) == 0 {
			for _, cloud := range e.clouds.CloudOf {
				keys = append(keys, e.clouds.Clouds[cloud].Key)
			}
		}
		return blob{sectionOf(&keys)}, nil
	})
}

// Matrix fills out with the values between two embeddings.
func Matrix(job int64, workers int, specText string, x, y, out int64) bool {
	return startMeasure(job, workers, specText, func(ctx context.Context, pool work.Pool, s spec) (blob, error) {
		return nil, pairwise.Matrix(ctx, pool, s.source(x, y, nil), view[float64](out))
	})
}

// Median sets out[0] to the median positive distance within an embedding,
// reading the distances from matrix unless that is 0.
func Median(job int64, workers int, specText string, x, matrix, out int64) bool {
	return startMeasure(job, workers, specText, func(ctx context.Context, pool work.Pool, s spec) (_ blob, err error) {
		view[float64](out)[0], err = pairwise.Median(ctx, pool, s.source(x, x, nil), view[float64](matrix))
		return nil, err
	})
}

// FeatureScale sets out[0] to the scale that balances the features of a WWLS embedding with its trees.
func FeatureScale(job int64, workers int, x, out int64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (_ blob, err error) {
		e := adopted(x)
		view[float64](out)[0], err = wwls.FeatureScale(ctx, &e.clouds, &e.graphs)
		return nil, err
	})
}

// Match makes its job's result the plan, the costs and any patterns between the two graphs of a batch.
func Match(job int64, workers int, specText string, graphs int64, names string) bool {
	return startMeasure(job, workers, specText, func(ctx context.Context, pool work.Pool, s spec) (blob, error) {
		e, err := s.embed(ctx, pool.Progress, graphs, names, true)
		if err != nil {
			return nil, err
		}
		var m measure.Matching
		var patterns []wwls.Pattern
		switch s.Measure {
		case "wwls":
			options := s.wwlsOptions(e, e)
			if m, err = measure.Match(ctx, &e.graphs, wwls.Ground(&e.clouds, options), options.Smoothing); err == nil {
				patterns, err = wwls.Explain(ctx, &e.clouds, &e.graphs, s.Height, m.Plan)
			}
		case "categorical":
			m, err = measure.Match(ctx, &e.graphs, wwl.Hamming(&e.graphs, s.Height), nil)
		case "continuous":
			m, err = measure.Match(ctx, &e.graphs, wwl.Euclidean(&e.graphs, &e.graphs), nil)
		case "fgw":
			m, err = fgw.Match(ctx, e.fgw(), s.Alpha)
		}
		if err != nil {
			return nil, err
		}
		m = m.Renumbered(&e.graphs)
		return blob{sectionOf(&m.Plan), sectionOf(&m.Cost), sectionOf(&patterns)}, nil
	})
}

// Exponentiate turns distances into exp(-gamma * distance), in place.
func Exponentiate(job int64, workers int, distances int64, gamma float64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		if workers < 0 { // Starting again would apply it twice.
			ctx = context.WithoutCancel(ctx)
		}
		return nil, pairwise.Exponentiate(ctx, pool, view[float64](distances), gamma)
	})
}
