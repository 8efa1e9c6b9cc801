package pybind

import (
	"context"
	"strings"

	"graphmover/gocore/graph"
	"graphmover/gocore/measure/wwls"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

func embeddingBlob(e *wwls.Embedding) blob {
	return blob{
		sectionOf(&e.Palette.Hashes), sectionOf(&e.Palette.Table), sectionOf(&e.Terms),
		sectionOf(&e.Points), sectionOf(&e.Weights), sectionOf(&e.Clouds), sectionOf(&e.CloudOf),
	}
}

// source compares two embeddings, which may be the same array.
func source(x, y int64) pairwise.Source {
	rows, cols := new(wwls.Embedding), new(wwls.Embedding)
	embeddingBlob(rows).adopt(view[byte](x))
	if x == y {
		return wwls.Distances(rows, rows)
	}
	embeddingBlob(cols).adopt(view[byte](y))
	return wwls.Distances(rows, cols)
}

// Embed makes the WWLS embedding of a batch its job's result. The arrays are the
// fields of [graph.Lists], and names has one label to a line.
func Embed(job int64, workers int, nodes, edges, directed, ends, nodeLabels, edgeLabels int64, names string, height int) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		batch, err := graph.NewBatch(graph.Lists{
			Nodes: view[int32](nodes), Edges: view[int32](edges), Directed: view[bool](directed), Ends: view[int32](ends),
			Names: strings.Split(names, "\n"), NodeLabels: view[int32](nodeLabels), EdgeLabels: view[int32](edgeLabels),
		})
		if err != nil {
			return nil, err
		}
		embedding, err := wwls.Embed(ctx, pool.Progress, batch, height)
		if err != nil {
			return nil, err
		}
		return embeddingBlob(embedding), nil
	})
}

// Matrix fills out with the distances between two embeddings.
func Matrix(job int64, workers int, x, y, out int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		return nil, pairwise.Matrix(ctx, pool, source(x, y), view[float64](out))
	})
}

// Median sets out[0] to the median positive distance within an embedding,
// reading the distances from matrix unless that is 0.
func Median(job int64, workers int, x, matrix, out int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (_ blob, err error) {
		view[float64](out)[0], err = pairwise.Median(ctx, pool, source(x, x), view[float64](matrix))
		return nil, err
	})
}

// Exponentiate turns distances into exp(-gamma * distance), in place.
func Exponentiate(job int64, workers int, distances int64, gamma float64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		return nil, pairwise.Exponentiate(ctx, pool, view[float64](distances), gamma)
	})
}
