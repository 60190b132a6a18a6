//go:build !amd64 && !arm64

package floatmode

// Elsewhere the mode is left alone.
const standard, statusBits Mode = 0, 0

func get() Mode { return standard }
func set(Mode)  {}
