package launch

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// FaultKind is why a kernel ended early.
type FaultKind uint8

// The kinds of fault.
const (
	BadAddress FaultKind = iota + 1
	BadInstruction
	BadArithmetic
	Trapped
	PartialBarrier
	Canceled
)

func (k FaultKind) String() string {
	return [...]string{
		BadAddress:     "invalid memory access",
		BadInstruction: "illegal instruction",
		BadArithmetic:  "arithmetic exception",
		Trapped:        "trap",
		PartialBarrier: "only part of a work-group reached this barrier",
		Canceled:       "canceled",
	}[k]
}

// TrapKind is the fault that an ir.Trap raises.
func TrapKind(code ir.TrapCode) FaultKind {
	if code == ir.TrapBarrier {
		return PartialBarrier
	}
	return Trapped
}

// Fault is the error of a kernel, or of a copy, that did not run to its end.
type Fault struct {
	Kind    FaultKind
	Kernel  string     // empty for a copy or a fill
	Pos     source.Pos // where it stopped, if that is known
	Address uint64     // of a BadAddress, if that is known
}

// Error leaves Pos to the owner of the source files.
func (f *Fault) Error() string {
	text := f.Kind.String()
	if f.Address != 0 {
		text += fmt.Sprintf(" at address %#x", f.Address)
	}
	if f.Kernel != "" {
		return fmt.Sprintf("kernel %q: %s", f.Kernel, text)
	}
	return text
}

// CatchFault, deferred where debug.SetPanicOnFault is on, turns Go code's access to an address
// that is not mapped into a *Fault. Any other panic goes on.
func CatchFault(err *error) {
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }:
		*err = &Fault{Kind: BadAddress, Address: uint64(cause.Addr())}
	case runtime.Error:
		// Where the system gives no address, Go takes the fault for a nil dereference.
		if !strings.Contains(cause.Error(), "invalid memory address") {
			panic(cause)
		}
		*err = &Fault{Kind: BadAddress}
	default:
		panic(cause)
	}
}
