package pybind

import (
	"context"
	"sync"
	"time"

	"graphmover/gocore/work"
)

// A task is a job in progress. Python polls it instead of receiving callbacks,
// because an exception in a callback, Ctrl-C included, crashes the interpreter.
type task struct {
	cancel   context.CancelFunc
	progress work.Progress
	finished chan struct{}

	err    error // Valid once finished is closed, like result.
	result blob
}

// tasks maps the job numbers, which Python picks, to *task.
var tasks sync.Map

// Waking a thread for a job costs more than a small job does, so one that looks
// small gets this long on the caller's thread, where Ctrl-C cannot reach it.
const inlineTime = 5 * time.Millisecond

// start runs f as a job. Only Finish forgets it. Negative workers say that the
// job looks small, and that it may be started again if it turns out not to be.
func start(job int64, workers int, f func(context.Context, work.Pool) (blob, error)) bool {
	t := &task{finished: make(chan struct{})}
	run := func(ctx context.Context, workers int) {
		t.err = work.Recover(func() (err error) {
			t.result, err = f(ctx, work.Pool{Workers: workers, Progress: &t.progress})
			return err
		})
	}
	tasks.Store(job, t)
	if workers < 0 {
		var ctx context.Context
		ctx, t.cancel = context.WithTimeout(context.Background(), inlineTime)
		if run(ctx, 1); t.err == nil || ctx.Err() == nil {
			close(t.finished)
			return true
		}
		t.progress, workers = work.Progress{}, -workers
	}
	var ctx context.Context
	ctx, t.cancel = context.WithCancel(context.Background())
	go func() {
		defer close(t.finished)
		run(ctx, workers)
	}()
	return true
}

// inspect applies f to a job's task, under the guard.
func inspect[T any](job int64, f func(*task) (T, error)) (value T, err error) {
	_, err = guard(func() (err error) {
		t, _ := tasks.Load(job)
		value, err = f(t.(*task))
		return err
	})
	return value, err
}

// Wait reports whether a job finishes within the time, and returns its error if it does.
func Wait(job int64, milliseconds int) (bool, error) {
	return inspect(job, func(t *task) (bool, error) {
		select {
		case <-t.finished:
			return true, t.err
		case <-time.After(time.Duration(milliseconds) * time.Millisecond):
			return false, nil
		}
	})
}

// Done returns the units of work that a job has finished.
func Done(job int64) (int64, error) {
	return inspect(job, func(t *task) (int64, error) { return t.progress.Done(), nil })
}

// Total returns the units of work that a job expects, or 0 if it cannot tell.
func Total(job int64) (int64, error) {
	return inspect(job, func(t *task) (int64, error) { return t.progress.Total(), nil })
}

// ResultSize returns the bytes in a finished job's result, or 0 if it has none.
func ResultSize(job int64) (int, error) {
	return inspect(job, func(t *task) (int, error) {
		return t.result.size(), work.CheckMemory(float64(t.result.size()), "keeping the result")
	})
}

// CopyResult writes a range of a finished job's result into an array of bytes.
func CopyResult(job, out int64, from, to int) (bool, error) {
	return inspect(job, func(t *task) (bool, error) {
		t.result.write(view[byte](out), from, to)
		return true, nil
	})
}

// Finish cancels a job, waits until it has let go of its arrays, and forgets it.
// It reports whether the job had been started.
func Finish(job int64) bool {
	t, started := tasks.LoadAndDelete(job)
	if started {
		t.(*task).cancel()
		<-t.(*task).finished
		releaseLargeHeap()
	}
	return started
}

// ballast is never touched, so it takes no memory. It paces the collector, which with
// a heap of next to nothing would run, and return pages to the system, on every call.
var ballast = make([]byte, 24<<20)

// releaseLargeHeap returns memory that an idle Go runtime would sit on for minutes.
func releaseLargeHeap() {
	const large = 128 << 20
	if work.HeapBytes() > float64(large+len(ballast)) {
		go work.Release()
	}
}
