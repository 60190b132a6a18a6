//go:build !windows

package native

import "time"

var epoch = time.Now()

// Now reads a monotonic clock.
func Now() time.Duration { return time.Since(epoch) }
