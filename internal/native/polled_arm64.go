//go:build (darwin && !ios) || (linux && likemacos)

package native

// This is how macOS runs machine code: with no signal handler, as the code polls (launch.Anchor), and
// from one region that is mapped for it. All of it also runs on Linux, under the tag likemacos. What
// only macOS can do is in jit_darwin_arm64.go.

import (
	"sync"

	"github.com/clove-cl/clove/internal/launch"
)

const (
	// Supported reports whether machine code runs on this platform.
	Supported = true
	// CatchesFaults reports whether the process survives machine code's access to memory that is not mapped.
	CatchesFaults = false
)

// The assembly defines these addresses.
var enterAddress, pollAddress, trapAddress uintptr

// The causes that the assembly leaves.
const (
	trapped   = 1
	suspended = 2 // a call with this cause goes on where the last one polled
)

const trapBytes = launch.TrapBytes

// anchor is followed by the registers of suspended code.
type anchor struct {
	launch.Anchor
	general [26]uint64
	vector  [32][2]uint64
}

func call(t *Thread) {
	t.anchor.Trap = uint64(trapAddress)
	t.id.Store(1) // any will do
	defer t.id.Store(0)
	for {
		t.anchor.Poll.Store(0)
		if callEnter(t); t.cause != suspended {
			return
		}
		if t.waitWhilePaused(); t.isStopped() {
			t.cause = canceled
			return
		}
	}
}

func interrupt(t *Thread, _ uint64) { t.anchor.Poll.Store(uint64(pollAddress)) }

// CheckHandlers has nothing to do here.
func CheckHandlers() {}

func installHandlers()                  {}
func faultKind(uint64) launch.FaultKind { return launch.BadInstruction }
func canPause() bool                    { return true }
func wake(*Thread)                      {}

// regionBytes is the room for all code, in addresses: the hardened runtime allows a process one region.
const regionBytes = 1 << 30

var codePool = pool{fixed: true}

var openRegion = sync.OnceValue(func() (err error) {
	if codePool.rest, err = mapJIT(regionBytes); err != nil {
		return ErrNoCode
	}
	return nil
})

// Refused reports whether Load would fail with ErrNoCode.
func Refused() bool { return openRegion() != nil }

func placeCode(text []byte) ([]byte, error) {
	if err := openRegion(); err != nil {
		return nil, err
	}
	pages, err := codePool.take(len(text), false)
	if err == nil {
		writeJIT(pages, text)
	}
	return pages, err
}

func freeCode(pages []byte) { codePool.giveAsIs(pages) }
