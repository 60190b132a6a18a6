//go:build !((linux && (amd64 || arm64)) || (windows && amd64) || (darwin && !ios && arm64))

package native

import "github.com/clove-cl/clove/internal/launch"

// Supported reports whether machine code runs on this platform.
const Supported = false

// CheckHandlers has nothing to do here, and as there can be no Thread nothing reaches the rest.
func CheckHandlers() {}

func installHandlers()                  {}
func canPause() bool                    { return false }
func wake(*Thread)                      {}
func call(*Thread)                      {}
func interrupt(*Thread, uint64)         {}
func faultKind(uint64) launch.FaultKind { return launch.BadInstruction }
