package cpu

import (
	"cmp"
	"encoding/binary"
	"runtime"

	"golang.org/x/sys/unix"
)

func describeMachine(info *Info) {
	if name, err := unix.Sysctl("machdep.cpu.brand_string"); err == nil {
		info.CPU = name
	}
	if runtime.GOARCH == "arm64" {
		info.Vendor = "Apple"
	}
	info.MemoryBytes = cmp.Or(sysctlNumber("hw.memsize"), info.MemoryBytes)
	info.CacheLine = cmp.Or(int(sysctlNumber("hw.cachelinesize")), info.CacheLine)
	// Level 0 is the fastest cores.
	info.CacheBytes = max(info.CacheBytes, sysctlNumber("hw.l3cachesize"), sysctlNumber("hw.perflevel0.l2cachesize"))
}

// sysctlNumber returns a value of any width, or 0.
func sysctlNumber(name string) uint64 {
	var word [8]byte
	value, _ := unix.SysctlRaw(name)
	copy(word[:], value)
	return binary.LittleEndian.Uint64(word[:])
}
