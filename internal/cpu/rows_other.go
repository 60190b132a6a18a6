//go:build !amd64

package cpu

func (r *rows) stream() bool { return false }

func prefetch(first, pitch, count uintptr) {}
