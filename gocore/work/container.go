package work

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Tests replace these two.
var (
	containerLimit       = memlimit.FromCgroup
	systemFiles    fs.FS = os.DirFS("/")
)

// These match version 1 of cgroups, and else version 2.
var (
	ownGroup = regexp.MustCompile(`(?m)^(?:\d+:(memory)|0:):(.*)$`)
	heldLine = regexp.MustCompile(`(?m)^(?:total_rss|anon|shmem) (\d+)$`)
)

// containerBytes returns what all the processes of this one's cgroup hold that the
// system cannot reclaim, or 0. Other notebooks count against the same limit.
func containerBytes() (held float64) {
	groups, _ := fs.ReadFile(systemFiles, "proc/self/cgroup")
	if group := ownGroup.FindStringSubmatch(string(groups)); group != nil {
		mount := path.Join("sys/fs/cgroup", group[1])
		stat, err := fs.ReadFile(systemFiles, path.Join(mount, group[2], "memory.stat"))
		if err != nil { // Docker mounts the group itself there.
			stat, _ = fs.ReadFile(systemFiles, path.Join(mount, "memory.stat"))
		}
		for _, line := range heldLine.FindAllSubmatch(stat, -1) {
			bytes, _ := strconv.ParseFloat(string(line[1]), 64)
			held += bytes
		}
	}
	return held
}
