package native

import "golang.org/x/sys/unix"

const discardAdvice = unix.MADV_FREE

func marksGuards() bool      { return false }
func guard(pages []byte)     { _ = protect(pages, inaccessible) }
func preferHugePages([]byte) {}
