package work_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"graphmover/gocore/work"
)

func ExamplePool() {
	squares := make([]int, 5)
	err := work.Pool{Workers: 2}.Do(context.Background(), len(squares), func(_ context.Context, i int) error {
		squares[i] = i * i
		return nil
	})
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16] <nil>
}

func TestEachGivesEveryThreadItsOwnTask(t *testing.T) {
	var tasks, sum atomic.Int64
	err := work.Pool{Workers: 3}.Each(t.Context(), 1000, func() work.Task {
		tasks.Add(1)
		return func(_ context.Context, i int) error { sum.Add(int64(i)); return nil }
	})
	if err != nil || tasks.Load() != 3 || sum.Load() != 999*1000/2 {
		t.Errorf("%d tasks summed to %d, with error %v", tasks.Load(), sum.Load(), err)
	}
}

func TestAFailureStopsAndJoinsTheOtherThreads(t *testing.T) {
	failure := errors.New("failure")
	for want, fail := range map[error]func() error{
		failure:          func() error { return failure },
		work.ErrInternal: func() error { panic("fault") },
	} {
		var running atomic.Int64
		err := work.Pool{Workers: 4}.Do(t.Context(), 1e9, func(ctx context.Context, i int) error {
			running.Add(1)
			defer running.Add(-1)
			if i == 3 {
				return fail()
			}
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, want) || running.Load() != 0 {
			t.Errorf("got %v with %d tasks running, want %v", err, running.Load(), want)
		}
	}
}

func TestWithinCutsThreadsBeforeItRefuses(t *testing.T) {
	const many = 1 << 30
	if pool, err := (work.Pool{Workers: many}).Within(1<<20, "a test"); err != nil || pool.Size() >= many {
		t.Errorf("got %d threads and %v", pool.Size(), err)
	}
	if err := work.CheckMemory(1e18, "a test"); !errors.Is(err, work.ErrMemory) {
		t.Errorf("got %v, want a refusal", err)
	}
}
