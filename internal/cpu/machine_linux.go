package cpu

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func describeMachine(info *Info) {
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) == nil {
		info.MemoryBytes = uint64(system.Totalram) * uint64(system.Unit) //nolint:unconvert // narrower on some CPUs
	}
	if limit := readNumber("/sys/fs/cgroup/memory.max"); limit > 0 {
		info.MemoryBytes = min(info.MemoryBytes, limit)
	}
	for level := range 4 {
		size := readNumber(fmt.Sprintf("/sys/devices/system/cpu/cpu0/cache/index%d/size", level))
		info.CacheBytes = max(info.CacheBytes, size<<10)
	}
	describeProcessor(info)
}

// readNumber returns the number that a file starts with, or 0.
func readNumber(path string) uint64 {
	text, _ := os.ReadFile(path)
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
