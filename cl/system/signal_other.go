//go:build !(linux && (amd64 || arm64))

package system

func keepSignals() (restore func()) { return func() {} }
