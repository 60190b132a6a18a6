package floatmode

// The register is MXCSR.
const (
	standard   Mode = 0x1f80 // all exceptions masked
	statusBits Mode = 0x3f   // which have happened
)

func get() Mode
func set(m Mode)
