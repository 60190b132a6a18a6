package native

import (
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	discardAdvice = unix.MADV_DONTNEED
	guardAdvice   = 102 // MADV_GUARD_INSTALL, since Linux 6.13
)

// hasMarks tries a guard out, as emulators accept advice that they do not follow.
var hasMarks = sync.OnceValue(func() bool {
	page, err := reserve(pageSize())
	if err != nil {
		return false
	}
	defer unmap(page)
	return protect(page, writable) == nil && unix.Madvise(page, guardAdvice) == nil &&
		errors.Is(unix.Madvise(page, unix.MADV_POPULATE_READ), unix.EFAULT)
})

// markRefused is set once the host has locked its memory.
var markRefused atomic.Bool

func marksGuards() bool { return hasMarks() && !markRefused.Load() }

// markGuard tries to make pages fault by a mark in the page tables, which costs no mapping. If it
// cannot, it leaves them without access.
func markGuard(pages []byte) bool {
	if !marksGuards() {
		return false
	}
	if unix.Madvise(pages, guardAdvice) != nil {
		markRefused.Store(true)
		_ = protect(pages, inaccessible)
		return false
	}
	return true
}

func preferHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }

// wipe is discard that leaves zeros. The advice fails where the host has locked its memory.
func wipe(pages []byte) {
	if unix.Madvise(pages, discardAdvice) != nil {
		clear(pages)
	}
}
