// Package work runs long computations safely: on a bounded number of threads,
// with cancellation and progress, and with errors in place of panics and of
// running out of memory.
package work

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// ErrInternal marks a fault in graphmover rather than in its input.
var ErrInternal = errors.New("internal error in graphmover")

// A Pool says how to run a computation. The zero Pool uses every core and
// reports no progress.
type Pool struct {
	Workers  int
	Progress *Progress

	// Unwritten is the bytes of an output that is allocated, but which the system still counts as free.
	Unwritten float64
}

// Size returns the number of threads that the pool uses at most.
func (p Pool) Size() int {
	if p.Workers > 0 {
		return p.Workers
	}
	return runtime.GOMAXPROCS(0)
}

// Share returns the threads that each of n items can have while all run at once, and at least 1.
func (p Pool) Share(n int) int { return max(p.Size()/max(n, 1), 1) }

// A Task does item i of a computation. It should return soon after ctx is done.
type Task func(ctx context.Context, i int) error

// Each does items 0 to n-1, handing them out in order. Every thread calls
// newTask once, so that a Task can own scratch space. Each stops at the first
// error or panic, and returns only when no Task is running.
func (p Pool) Each(ctx context.Context, n int, newTask func() Task) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var next atomic.Int64
	drain := func() error {
		task := newTask()
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if err := task(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	together(min(p.Size(), n), func() {
		if err := Recover(drain); err != nil {
			cancel(err)
		}
	})
	return context.Cause(ctx)
}

// Do is Each for a Task that needs no scratch space.
func (p Pool) Do(ctx context.Context, n int, task Task) error {
	return p.Each(ctx, n, func() Task { return task })
}

// Recover calls f, and turns a panic into an [ErrInternal].
func Recover(f func() error) (err error) {
	defer func() {
		cause := recover()
		if refusal, ok := cause.(error); ok && errors.Is(refusal, ErrMemory) {
			err = refusal
		} else if cause != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrInternal, cause, debug.Stack())
		}
	}()
	return f()
}
