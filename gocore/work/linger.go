package work

import (
	"sync"
	"sync/atomic"
	"time"
)

// Waking a sleeping thread can take a tenth of a millisecond, and a training
// step has a dozen parallel sections not much longer than that. So a helper that
// runs out of work stays awake this long in case more comes.
const linger = 500 * time.Microsecond

var (
	lingering atomic.Int64 // Helpers that are awake and not yet claimed.
	handover  = make(chan func(), 1024)
)

// claim takes one from the lingering helpers, if there is one.
func claim() bool {
	for n := lingering.Load(); n > 0; n = lingering.Load() {
		if lingering.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// together runs f on n threads, this one included, and waits for them all.
func together(n int, f func()) {
	var running atomic.Int64
	var finished sync.WaitGroup
	for range n - 1 {
		running.Add(1)
		finished.Add(1)
		job := func() { f(); running.Add(-1); finished.Done() }
		if claim() {
			handover <- job
		} else {
			go help(job)
		}
	}
	f()
	spinUntil(func() bool { return running.Load() == 0 })
	finished.Wait()
}

func help(job func()) {
	for {
		job()
		lingering.Add(1)
		received := spinUntil(func() bool {
			select {
			case job = <-handover:
				return true
			default:
				return false
			}
		})
		if !received {
			if claim() {
				return
			}
			job = <-handover // Someone has just claimed this helper.
		}
	}
}

func spinUntil(done func() bool) bool {
	for start := time.Now(); !done(); {
		if time.Since(start) > linger {
			return false
		}
	}
	return true
}
