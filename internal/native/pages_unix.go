//go:build linux || darwin

package native

import "golang.org/x/sys/unix"

const mapsMemory = true

// reserve maps addresses that cannot be touched yet.
func reserve(size int) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return b, noMemory(size, err)
}

func unmap(mapping []byte) { _ = unix.Munmap(mapping) }

func protect(pages []byte, a access) error {
	return noMemory(len(pages), unix.Mprotect(pages, [...]int{
		inaccessible: unix.PROT_NONE,
		readable:     unix.PROT_READ,
		writable:     unix.PROT_READ | unix.PROT_WRITE,
		executable:   unix.PROT_READ | unix.PROT_EXEC,
	}[a]))
}

// discard lets the system have the memory behind pages, which keep their access.
func discard(pages []byte) { _ = unix.Madvise(pages, discardAdvice) }

func limitsAddresses() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
}
