//go:build !(linux || darwin || windows)

package cpu

func describeMachine(*Info) {}
