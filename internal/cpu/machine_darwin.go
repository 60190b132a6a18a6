package cpu

import "golang.org/x/sys/unix"

func describeMachine(info *Info) {
	if name, err := unix.Sysctl("machdep.cpu.brand_string"); err == nil {
		info.CPU = name
	}
	if size, err := unix.SysctlUint64("hw.memsize"); err == nil {
		info.MemoryBytes = size
	}
}
