//go:build !linux

package cpu

func containerLimit() uint64 { return 0 }
