//go:build (amd64 || (arm64 && !likemacos)) && !go1.27

package native

// A profile has names only for Go's own functions. So each name gets a function in a module that we add to
// the runtime's list, with an address but no code. The runtime keeps that list for outside use
// (go.dev/issue/71672), but not the layout of its entries: compare these types with runtime/symtab.go
// before the build constraint admits another version of Go.

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/launch"
)

// module is runtime.moduledata.
type module struct {
	_            uintptr
	names        []byte
	units        []uint32
	files        []byte
	values       []byte // tables from addresses to values
	functions    []byte
	entries      []entry
	buckets      *[5]uint32
	minPC, maxPC uint64
	text, end    uint64
	_            [18]uintptr
	_            [4][]byte
	_            string
	_            [2][]byte
	_            string
	_            []byte
	_, bad       bool // a bad module is left out of all but the search for a function
	_            [5]uintptr
	next         *module
}

// entry is runtime.functab.
type entry struct{ offset, function uint32 }

// function is runtime._func.
type function struct {
	offset, name      uint32
	_                 [2]uint32
	frame, file, line uint32 // places in values
	_                 [4]uint32
}

//go:linkname lastModule runtime.lastmoduledatap
var lastModule *module

const (
	functionBytes = 4
	maxFunctions  = 4096 / functionBytes // what one bucket of the runtime's index covers
	maxNameBytes  = 64 << 10             // of all together

	alwaysZero, alwaysOne = 1, 4 // places in values
)

var named struct {
	sync.Mutex
	module    module
	functions []function
	addresses map[string]uint64
	nameBytes int
}

// functionNamed returns the address of a function with no frame, or 0 if there is no room for another.
func functionNamed(name string) uint64 {
	n := &named
	n.Lock()
	defer n.Unlock()
	if goHandler != 0 || n.addresses == nil && !addModule() {
		return 0
	}
	hasRoom := len(n.addresses) < maxFunctions && n.nameBytes+len(name) < maxNameBytes
	if n.addresses[name] == 0 && hasRoom {
		f := &n.functions[len(n.addresses)]
		f.name = uint32(n.nameBytes)
		n.nameBytes += copy(n.module.names[n.nameBytes:], name) + 1
		n.addresses[name] = n.module.text + uint64(f.offset)
	}
	return n.addresses[name]
}

func addModule() bool {
	n := &named
	text, err := reserve(maxFunctions * functionBytes)
	if err != nil {
		return false
	}
	n.functions, n.addresses, n.nameBytes = make([]function, maxFunctions+1), map[string]uint64{}, 1
	size := uint32(unsafe.Sizeof(function{}))
	entries := make([]entry, len(n.functions)) // the last only ends the one before
	for i := range uint32(len(entries)) {
		entries[i] = entry{i * functionBytes, i * size}
		n.functions[i] = function{offset: i * functionBytes, frame: alwaysZero, file: alwaysZero, line: alwaysOne}
	}
	start, end := launch.Address(text), launch.Address(text)+uint64(len(text))
	n.module = module{
		names: make([]byte, maxNameBytes), units: []uint32{0}, files: []byte("<kernel>\x00"),
		// A table is twice the step from -1, the instructions that it holds for, and an end.
		values:    []byte{0, 2, functionBytes, 0, 4, functionBytes, 0},
		functions: unsafe.Slice((*byte)(unsafe.Pointer(&n.functions[0])), len(n.functions)*int(size)),
		entries:   entries, buckets: new([5]uint32),
		minPC: start, maxPC: end, text: start, end: end, bad: true,
	}
	// The runtime reads the list without a lock.
	atomic.StorePointer((*unsafe.Pointer)(unsafe.Pointer(&lastModule.next)), unsafe.Pointer(&n.module))
	lastModule = &n.module
	return true
}
