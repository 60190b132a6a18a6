package native

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	discardAdvice = unix.MADV_DONTNEED
	guardAdvice   = 102 // MADV_GUARD_INSTALL, since Linux 6.13
)

// marksGuards tries a guard out, as emulators accept advice that they do not follow.
var marksGuards = sync.OnceValue(func() bool {
	page, err := reserve(pageSize())
	if err != nil {
		return false
	}
	defer unmap(page)
	return protect(page, writable) == nil && unix.Madvise(page, guardAdvice) == nil &&
		errors.Is(unix.Madvise(page, unix.MADV_POPULATE_READ), unix.EFAULT)
})

// guard makes pages fault for good: if it can, by a mark in the page tables, which costs no mapping.
func guard(pages []byte) {
	if !marksGuards() || unix.Madvise(pages, guardAdvice) != nil {
		_ = protect(pages, inaccessible)
	}
}

func preferHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }

// wipe is discard that leaves zeros. The advice fails where the host has locked its memory.
func wipe(pages []byte) {
	if unix.Madvise(pages, discardAdvice) != nil {
		clear(pages)
	}
}
