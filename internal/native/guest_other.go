//go:build !(linux && (amd64 || (arm64 && !likemacos)))

package native

// BeGuest has nothing to do here, and nor has the rest.
func BeGuest(uintptr) {}

// GrowStack does nothing.
func GrowStack() {}

// Held is nothing.
type Held struct{}

// HoldHandlers does nothing.
func HoldHandlers() Held { return Held{} }

// Release does nothing.
func (Held) Release() {}
