package cpu

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/native"
)

// ErrNoMemory is the cause of a failure to allocate.
var ErrNoMemory = native.ErrNoMemory

// Memory is the storage of a buffer.
type Memory = native.Buffer

// Alloc returns memory outside the Go heap that ends at a guard, with anything in it. It keeps to the budget.
func Alloc(size uint64) (*Memory, error) { return allocate(size, native.Alloc) }

// AllocCushioned is Alloc, but the guards read as zeros if that can be afforded. Then reads that may
// stray take less code to check.
func AllocCushioned(size uint64) (*Memory, error) { return allocate(size, native.AllocCushioned) }

func allocate(size uint64, alloc func(int) (*Memory, error)) (*Memory, error) {
	if size != uint64(int(size)) || int(size) < 0 {
		return nil, fmt.Errorf("%w: no buffer can have %d bytes", ErrNoMemory, size)
	}
	return native.WithinBudget(int(size), alloc)
}

// SetBudget limits the bytes that Alloc gives out, unless bytes is negative. It returns the limit before.
func SetBudget(bytes int64) int64 { return native.SetBudget(bytes) }

// chooseBudget takes the value of CLOVE_MEMORY, in the syntax of GOMEMLIMIT, and the container's limit or 0.
func chooseBudget(setting string, container uint64) (int64, error) {
	setting = strings.TrimSpace(setting)
	switch {
	case setting == "" && container > 0:
		return int64(container / 4 * 3), nil // the rest is for Go's heap, and for what kernels need to run
	case setting == "" || setting == "off":
		return math.MaxInt64, nil
	}
	number := strings.TrimRight(setting, "KMGTiB")
	shift, known := map[string]int{"": 0, "B": 0, "KiB": 10, "MiB": 20, "GiB": 30, "TiB": 40}[setting[len(number):]]
	n, err := strconv.ParseUint(number, 10, 63)
	if err != nil || !known || bits.Len64(n)+shift > 63 {
		return 0, fmt.Errorf("CLOVE_MEMORY is %q, but must be off or a size such as 512MiB, in B, KiB, MiB, GiB or TiB", setting)
	}
	return int64(n << shift), nil
}
