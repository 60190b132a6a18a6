//go:build amd64 || arm64

package native

import _ "unsafe" // for linkname

// Supported reports whether machine code runs on this platform.
const Supported = true

// The runtime promises to keep these two for use from outside: go.dev/issue/67401.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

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
