package cpu

import (
	"bufio"
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

func describeMachine(info *Info) {
	root := os.DirFS("/")
	info.MemoryBytes = min(cmp.Or(containerLimit(), physicalMemory(), info.MemoryBytes), resourceLimit(unix.RLIMIT_AS), resourceLimit(unix.RLIMIT_DATA))
	for level := range 4 {
		size := readNumber(root, fmt.Sprintf("sys/devices/system/cpu/cpu0/cache/index%d/size", level))
		info.CacheBytes = max(info.CacheBytes, size<<10)
	}
	describeProcessor(info)
}

// containerLimit returns the cgroups' limit on memory if that is below the machine's, and otherwise 0.
var containerLimit = sync.OnceValue(func() uint64 {
	if limit := cgroupLimit(os.DirFS("/")); limit < physicalMemory() {
		return limit
	}
	return 0
})

func physicalMemory() uint64 {
	var system unix.Sysinfo_t
	_ = unix.Sysinfo(&system)                            // it fails only for a bad address
	return uint64(system.Totalram) * uint64(system.Unit) //nolint:unconvert // narrower on some CPUs
}

// cgroupLimit returns the least limit on memory of the process's cgroup and of those above it.
func cgroupLimit(root fs.FS) uint64 {
	least := uint64(math.MaxUint64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		mount, file := "sys/fs/cgroup", "memory.max" // version 2
		if slices.Contains(strings.Split(controllers, ","), "memory") {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if controllers != "" {
			continue
		}
		// A container may have its own group mounted as the root, and none of the path to it.
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			if limit := readNumber(root, path.Join(mount, group, file)); limit > 0 {
				least = min(least, limit)
			}
			if group == "/" {
				break
			}
		}
	}
	return least
}

func resourceLimit(resource int) uint64 {
	limit := unix.Rlimit{Cur: math.MaxUint64}
	_ = unix.Getrlimit(resource, &limit) // it fails only for an unknown resource
	return limit.Cur
}

// readNumber returns the number that a file starts with, or 0.
func readNumber(root fs.FS, name string) uint64 {
	text, _ := fs.ReadFile(root, name)
	n, _ := strconv.ParseUint(strings.TrimRight(string(text), "K\n"), 10, 64)
	return n
}

// describeProcessor reads only as far as the first processor goes: there may be hundreds.
func describeProcessor(info *Info) {
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
		key, value, _ := strings.Cut(lines.Text(), ":")
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "model name":
			info.CPU = value
		case "vendor_id":
			info.Vendor = value
		case "cpu MHz":
			mhz, _ := strconv.ParseFloat(value, 64)
			info.MHz = int(mhz)
		}
	}
}
