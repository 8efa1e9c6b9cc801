package pybind

import (
	"context"
	"strings"

	"graphmover/gocore/graph"
	"graphmover/gocore/measure/wwls"
	"graphmover/gocore/ot"
	"graphmover/gocore/pairwise"
	"graphmover/gocore/work"
)

func embeddingBlob(e *wwls.Embedding) blob {
	return blob{
		sectionOf(&e.Palette.Hashes), sectionOf(&e.Palette.Table), sectionOf(&e.Terms),
		sectionOf(&e.Points), sectionOf(&e.Weights), sectionOf(&e.Clouds), sectionOf(&e.CloudOf),
	}
}

// source compares two embeddings, which may be the same array. A reg of 0 means exactly.
func source(x, y int64, reg float64) pairwise.Source {
	rows, cols := new(wwls.Embedding), new(wwls.Embedding)
	embeddingBlob(rows).adopt(view[byte](x))
	if x == y {
		cols = rows
	} else {
		embeddingBlob(cols).adopt(view[byte](y))
	}
	if reg > 0 {
		return wwls.SmoothedDistances(rows, cols, ot.DefaultSmoothing(reg))
	}
	return wwls.Distances(rows, cols)
}

// batchOf reads a table of the ids of the arrays of a [graph.Lists], whose names are one to a line.
func batchOf(table int64, names string) (*graph.Batch, error) {
	id, nodes := view[int64](table), 0.0
	for _, n := range view[int32](id[0]) {
		nodes += float64(n)
	}
	if err := work.CheckMemory(8*(nodes+float64(len(view[int32](id[3])))), "arranging the graphs"); err != nil {
		return nil, err
	}
	return graph.NewBatch(graph.Lists{
		Nodes: view[int32](id[0]), Edges: view[int32](id[1]), Directed: view[bool](id[2]), Ends: view[int32](id[3]),
		NodeLabels: view[int32](id[4]), EdgeLabels: view[int32](id[5]), Names: strings.Split(names, "\n"),
	})
}

// Embed makes the WWLS embedding of a batch its job's result.
func Embed(job int64, workers int, graphs int64, names string, height int) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		batch, err := batchOf(graphs, names)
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
func Matrix(job int64, workers int, x, y int64, reg float64, out int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		return nil, pairwise.Matrix(ctx, pool, source(x, y, reg), view[float64](out))
	})
}

// Median sets out[0] to the median positive distance within an embedding,
// reading the distances from matrix unless that is 0.
func Median(job int64, workers int, x int64, reg float64, matrix, out int64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (_ blob, err error) {
		view[float64](out)[0], err = pairwise.Median(ctx, pool, source(x, x, reg), view[float64](matrix))
		return nil, err
	})
}

// Exponentiate turns distances into exp(-gamma * distance), in place.
func Exponentiate(job int64, workers int, distances int64, gamma float64) bool {
	return start(job, workers, func(ctx context.Context, pool work.Pool) (blob, error) {
		return nil, pairwise.Exponentiate(ctx, pool, view[float64](distances), gamma)
	})
}
