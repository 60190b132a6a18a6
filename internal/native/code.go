package native

import (
	"errors"
	"fmt"
	"os"

	"github.com/clove-cl/clove/internal/launch"
)

// Code is machine code in executable pages of its own.
type Code struct {
	pages    []byte
	function uint64 // that stands for it in profiles, or 0
}

// ErrNoCode is the cause when the system's policy forbids new machine code.
var ErrNoCode = errors.New("the system refuses this process executable memory")

// Load maps position-independent code, which may hold its constants too.
func Load(text []byte) (*Code, error) {
	pages, err := placeCode(text)
	if err != nil {
		return nil, err
	}
	installHandlers()
	return &Code{pages: pages}, nil
}

// Addr is the address of the first byte.
func (c *Code) Addr() uint64 { return launch.Address(c.pages) }

// Free gives the pages back. Nothing may be running them.
func (c *Code) Free() {
	if c.pages != nil {
		freeCode(c.pages)
		c.pages = nil
	}
}

// Name gives the code a name in Go's profiles, where that can be done.
func (c *Code) Name(name string) { c.function = functionNamed(name) }

// AnnouncesCode reports whether CLOVE_PERF_MAP asks for perf's map of names.
func AnnouncesCode() bool {
	wanted := os.Getenv("CLOVE_PERF_MAP")
	return wanted != "" && wanted != "0"
}

// Announce gives a part of the code a name in the map that Linux's perf reads.
func (c *Code) Announce(name string, offset, size int) error {
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintf(file, "%x %x %s\n", c.Addr()+uint64(offset), size, name)
	return err
}
