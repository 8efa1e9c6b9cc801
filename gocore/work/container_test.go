package work

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestAContainersLimitCountsItsOtherProcessesButNotItsCache(t *testing.T) {
	defer func(limit func() (uint64, error), files fs.FS) { containerLimit, systemFiles = limit, files }(containerLimit, systemFiles)
	containerLimit = func() (uint64, error) { return 2e9, nil }
	systemFiles = fstest.MapFS{
		"proc/self/cgroup":              {Data: []byte("0::/job\n")},
		"sys/fs/cgroup/job/memory.stat": {Data: []byte("anon 1700000000\nfile 200000000\nshmem 100000000\nanon_thp 9\n")},
	}
	if err := CheckMemory(1.5e8, "a test"); err != nil {
		t.Error(err)
	}
	if pool, err := (Pool{Workers: 8, Unwritten: 6e7}).Within(5e7, "a test"); err != nil || pool.Size() != 2 {
		t.Errorf("got %d threads and the error %v, want 2", pool.Size(), err)
	}
	if err := CheckMemory(2.5e8, "a test"); !errors.Is(err, ErrMemory) {
		t.Errorf("got %v, want a refusal", err)
	}
}
