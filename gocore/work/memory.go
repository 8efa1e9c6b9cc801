package work

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
)

// ErrMemory marks a computation refused because it would not fit in memory.
var ErrMemory = errors.New("not enough memory")

// Asking the system takes longer than a small job does, so requests pass until they add up to this.
const uncheckedBytes = 32 << 20

var unchecked atomic.Int64

// CheckMemory returns an [ErrMemory] if the process cannot have that many more
// bytes. Go cannot recover from a failed allocation, so call it before any that
// may be much larger than the input.
func CheckMemory(bytes float64, purpose string) error {
	_, err := Pool{Workers: 1}.Within(bytes, purpose)
	return err
}

// RequireMemory is [CheckMemory] for allocations deep inside numeric code. It
// panics with the error, which [Recover] and so every [Pool] hands on as it is.
func RequireMemory(bytes float64, purpose string) {
	if err := CheckMemory(bytes, purpose); err != nil {
		panic(err)
	}
}

// Within returns the pool cut down to as many threads as can each have that
// many bytes, or an [ErrMemory] if not even one can.
func (p Pool) Within(bytes float64, purpose string) (Pool, error) {
	if all := bytes * float64(p.Size()); all <= uncheckedBytes && unchecked.Add(int64(all)) <= uncheckedBytes {
		return p, nil
	}
	unchecked.Store(0)
	headroom := func() float64 { return max(freeBytes()-uncheckedBytes-p.Unwritten, 0) }
	free := headroom()
	if bytes > free && bytes < free+mappedBytes() { // Earlier jobs' garbage may be all that is in the way.
		Release()
		free = headroom()
	}
	if bytes > free {
		return p, fmt.Errorf("%w for %s: that takes %s more, and %s is free", ErrMemory, purpose, spell(bytes), spell(free))
	}
	p.Workers = int(min(float64(p.Size()), free/bytes))
	return p, nil
}

// Release returns to the system all the memory that Go can do without.
func Release() {
	runtime.GC() // Pooled scratch space survives one collection.
	debug.FreeOSMemory()
}

func spell(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", math.Ceil(bytes/1e6))
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}

// freeBytes is the least headroom under the machine's memory, a container's
// limit and ulimit -v. A limit that the system does not report does not apply.
func freeBytes() float64 {
	free := math.Inf(1)
	if machine, err := mem.VirtualMemory(); err == nil {
		free = float64(machine.Available)
	}
	self := process.Process{Pid: int32(os.Getpid())}
	used, err := self.MemoryInfo()
	if err != nil {
		return free
	}
	if limit, err := containerLimit(); err == nil {
		free = min(free, float64(limit)-max(float64(used.RSS), containerBytes()))
	}
	free -= max(HeapBytes()-float64(used.RSS), 0) // At least this much is untouched, and so not yet counted.
	limits, _ := self.Rlimit()
	for _, limit := range limits {
		if limit.Resource == process.RLIMIT_AS {
			const heapGrowthStep = 128 << 20 // Go reserves address space ahead of use.
			free = min(free, float64(limit.Soft)-float64(used.VMS)-heapGrowthStep)
		}
	}
	return free
}

// HeapBytes returns what Go has allocated, whether or not it has written to it.
func HeapBytes() float64 { return metric("/memory/classes/heap/objects:bytes") }

func mappedBytes() float64 { return metric("/memory/classes/total:bytes") }

func metric(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
