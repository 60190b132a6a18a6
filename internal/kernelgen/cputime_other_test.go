//go:build !unix && !windows

package kernelgen

import "time"

// cpuTime stands still where the system does not count it, so only the test's own timeout ends a launch.
func cpuTime() time.Duration { return 0 }
