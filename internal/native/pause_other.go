//go:build !amd64

package native

// Pause belongs in a loop that waits for another core.
func Pause() {}
