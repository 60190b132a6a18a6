//go:build !(linux && (amd64 || (arm64 && !likemacos)))

package native

// Here returns nil: the profiler gets the stack of the goroutine in Call.
func Here() *Origin { return nil }
