//go:build !(linux && amd64)

package system

func (s script) run() int32 { return s.runEach() }
