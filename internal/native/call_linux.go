//go:build amd64 || (arm64 && !likemacos)

package native

// Supported reports whether machine code runs on this platform.
const Supported = true

// enter switches to t's stack and calls its entry.
func enter(t *Thread)

// call must not grow its stack, which the collector may be scanning meanwhile.
//
//go:nosplit
//go:norace
func call(t *Thread) {
	entersyscall()
	enter(t)
	exitsyscall()
}
