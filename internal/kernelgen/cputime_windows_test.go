package kernelgen

import (
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var created, exited, system, user syscall.Filetime
	must(0, syscall.GetProcessTimes(must(syscall.GetCurrentProcess()), &created, &exited, &system, &user))
	return time.Duration(int64(user.HighDateTime)<<32|int64(user.LowDateTime)) * 100 * time.Nanosecond
}
