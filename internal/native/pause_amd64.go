package native

// Pause belongs in a loop that waits for another core: it leaves this one's units to its other thread.
func Pause()
