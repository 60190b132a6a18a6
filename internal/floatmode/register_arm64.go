package floatmode

// The register is FPCR, which holds no status.
const standard, statusBits Mode = 0, 0

func get() Mode
func set(m Mode)
