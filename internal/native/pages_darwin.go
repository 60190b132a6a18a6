package native

import "golang.org/x/sys/unix"

const discardAdvice = unix.MADV_FREE

func marksGuards() bool      { return false }
func markGuard([]byte) bool  { return false }
func preferHugePages([]byte) {}

// wipe is discard that leaves zeros. The system keeps the contents until it needs the memory.
func wipe(pages []byte) {
	clear(pages)
	discard(pages)
}
