package native

import (
	"encoding/binary"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/clove-cl/clove/internal/launch"
)

// displace installs a handler that counts its signals and passes them to the one before it, as hosts do.
func displace(t *testing.T) (count []byte) {
	old, count := actionOf(unix.SIGSEGV), alloc(t, 1)
	count[0] = 0
	movRAX := func(n uint64) []byte { return binary.LittleEndian.AppendUint64([]byte{0x48, 0xb8}, n) }
	host := old
	host.handler = load(t, slices.Concat(movRAX(launch.Address(count)), []byte{0xfe, 0x00}, movRAX(old.handler), []byte{0xff, 0xe0})).Addr()
	sigaction(unix.SIGSEGV, &host, nil)
	t.Cleanup(func() { sigaction(unix.SIGSEGV, &old, nil) })
	return count
}

func TestLaterHandlersSeeOnlyTheirOwnSignals(t *testing.T) {
	thread, store := newThread(t), load(t, storeSum)
	var counts [][]byte
	for range 3 {
		counts = append(counts, displace(t))
		CheckHandlers()
	}
	if f := thread.Call(store, 0, 0, 0); f == nil || f.Kind != launch.BadAddress {
		t.Errorf("got %+v", f)
	}
	checkHealth(t, thread)
	for i, count := range counts {
		if count[0] != 1 {
			t.Errorf("handler %d saw %d signals, want only Go's nil dereference", i, count[0])
		}
	}
}

func TestFaultOfAHostWithNoHandlerIsFatal(t *testing.T) {
	if os.Getenv("BE_THE_HOST") != "" {
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
		sigaction(unix.SIGSEGV, &action{}, nil)
		CheckHandlers()
		*nowhere = 1
	}
	child := exec.Command(os.Args[0], "-test.run="+t.Name(), "-test.timeout=5m")
	child.Env = append(os.Environ(), "BE_THE_HOST=1")
	if err := child.Run(); err == nil || !strings.Contains(err.Error(), "segmentation fault") {
		t.Errorf("got %v", err)
	}
}
