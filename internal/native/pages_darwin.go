package native

import "golang.org/x/sys/unix"

const discardAdvice = unix.MADV_FREE

func markGuard([]byte) bool  { return false }
func preferHugePages([]byte) {}
