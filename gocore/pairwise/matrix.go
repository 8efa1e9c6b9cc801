package pairwise

import (
	"context"
	"fmt"
	"math"
	"slices"

	"graphmover/gocore/work"
)

// A tile's columns stay in cache while its rows go by, and what a Comparer
// prepares for a row serves many columns. Tiles shrink to keep all threads busy.
const (
	tileSide       = 32
	quickTileCols  = 2048
	tasksPerWorker = 256
)

// Matrix fills out, row by row, with the value of every pair of items.
func Matrix(ctx context.Context, pool work.Pool, source Source, out []float64) error {
	if len(out) != len(source.Rows)*len(source.Cols) {
		return fmt.Errorf("%d values cannot hold a %d by %d matrix", len(out), len(source.Rows), len(source.Cols))
	}
	pool.Unwritten = 8 * float64(len(out))
	m := matrix{source, source.Rows.firstItems(), source.Cols.firstItems(), out}
	if err := m.compareClasses(ctx, pool); err != nil {
		return err
	}
	return m.copyToDuplicates(ctx, pool)
}

type matrix struct {
	Source
	firstRows, firstCols []int
	values               []float64
}

func (m matrix) row(item int) []float64 { return m.values[item*len(m.Cols):][:len(m.Cols)] }

// compareClasses fills the cells where the first items of two classes meet.
func (m matrix) compareClasses(ctx context.Context, pool work.Pool) error {
	rows, cols := len(m.firstRows), len(m.firstCols)
	if m.Symmetric {
		pool.Progress.Expect(rows * (rows + 1) / 2)
	} else {
		pool.Progress.Expect(rows * cols)
	}
	height, width := tileShape(rows, cols, tasksPerWorker*pool.Size())
	if m.Quick {
		height, width = tileSide, min(max(cols, 1), quickTileCols)
	}
	across := ceilDiv(cols, width)
	tiles := ceilDiv(rows, height) * across
	return m.each(ctx, pool, tiles, func(ctx context.Context, comparer Comparer, scratch *[]float64, task int) error {
		tile := tiles - 1 - task // The costliest first, so that the threads finish together.
		top, left := tile/across*height, tile%across*width
		bottom, right := min(top+height, rows), min(left+width, cols)
		*scratch = slices.Grow((*scratch)[:0], height*width)[:height*width]
		for row := top; row < bottom; row++ {
			from := left
			if m.Symmetric {
				from = min(max(from, row), right)
			}
			values := (*scratch)[(row-top)*width:][from-left : right-left]
			if err := m.compareRun(ctx, comparer, row, from, values); err != nil {
				return err
			}
			out := m.row(m.firstRows[row])
			for k, j := range m.firstCols[from:right] {
				out[j] = values[k]
			}
			pool.Progress.Advance(len(values))
		}
		// The mirror image goes row by row too, which spares the cache.
		for col := max(left, top+1); m.Symmetric && col < right; col++ {
			out := m.row(m.firstCols[col])
			for k, i := range m.firstRows[top:min(bottom, col)] {
				out[i] = (*scratch)[k*width+col-left]
			}
		}
		return nil
	})
}

func tileShape(rows, cols, tiles int) (height, width int) {
	height, width = tileSide, tileSide
	for width > 1 && ceilDiv(rows, height)*ceilDiv(cols, width) < tiles {
		if height > 1 {
			height /= 2
		} else {
			width /= 2
		}
	}
	return height, width
}

func (m matrix) copyToDuplicates(ctx context.Context, pool work.Pool) error {
	if len(m.firstRows) == len(m.Rows) && len(m.firstCols) == len(m.Cols) {
		return nil
	}
	err := pool.Do(ctx, len(m.firstRows), func(_ context.Context, class int) error {
		row := m.row(m.firstRows[class])
		for j, class := range m.Cols {
			row[j] = row[m.firstCols[class]]
		}
		return nil
	})
	if err != nil {
		return err
	}
	return pool.Do(ctx, len(m.Rows), func(_ context.Context, i int) error {
		if first := m.firstRows[m.Rows[i]]; first != i {
			copy(m.row(i), m.row(first))
		}
		return nil
	})
}

// Exponentiate turns distances into the kernel exp(-gamma * distance), in place.
func Exponentiate(ctx context.Context, pool work.Pool, values []float64, gamma float64) error {
	const run = 1 << 14
	return pool.Do(ctx, ceilDiv(len(values), run), func(_ context.Context, task int) error {
		for k := task * run; k < min(task*run+run, len(values)); k++ {
			values[k] = math.Exp(-gamma * values[k])
		}
		return nil
	})
}
