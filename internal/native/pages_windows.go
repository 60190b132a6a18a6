package native

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/clove-cl/clove/internal/launch"
)

const mapsMemory = true

func start(pages []byte) uintptr { return uintptr(launch.Address(pages)) }

// reserve maps addresses that cannot be touched yet.
func reserve(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, noMemory(size, err)
	}
	return unsafe.Slice((*byte)(launch.Pointer(uint64(address))), size), nil
}

func unmap(mapping []byte) { _ = windows.VirtualFree(start(mapping), 0, windows.MEM_RELEASE) }

func protect(pages []byte, a access) error {
	mode := [...]uint32{
		inaccessible: windows.PAGE_NOACCESS,
		readable:     windows.PAGE_READONLY,
		writable:     windows.PAGE_READWRITE,
		executable:   windows.PAGE_EXECUTE_READ,
	}[a]
	_, err := windows.VirtualAlloc(start(pages), uintptr(len(pages)), windows.MEM_COMMIT, mode)
	if err == nil {
		err = windows.VirtualProtect(start(pages), uintptr(len(pages)), mode, new(uint32))
	}
	return noMemory(len(pages), err)
}

// discard lets the system have the memory behind pages, which keep their access.
func discard(pages []byte) {
	_, _ = windows.VirtualAlloc(start(pages), uintptr(len(pages)), windows.MEM_RESET, windows.PAGE_NOACCESS)
}

func markGuard([]byte) bool  { return false }
func marksGuards() bool      { return false }
func preferHugePages([]byte) {}

// wipe is discard that leaves zeros. The system keeps the contents until it needs the memory.
func wipe(pages []byte) {
	clear(pages)
	discard(pages)
}

func limitsAddresses() bool { return false }
