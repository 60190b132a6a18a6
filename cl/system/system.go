// Package system adds the machine's installed OpenCL drivers, and so its GPUs, to package cl:
//
//	import _ "github.com/clove-cl/clove/cl/system"
//
// It needs neither cgo nor an SDK, but makes the program dynamically linked. Drivers load when the
// program first asks for a device. One that fails to load is left out, and cl.Platforms says why.
//
// On Linux the drivers are those named in /etc/OpenCL/vendors. As with the usual loaders,
// OCL_ICD_VENDORS names another folder, one .icd file or one library instead, and OCL_ICD_FILENAMES
// adds libraries. Where that finds none, the package asks libOpenCL.so.1. Windows has OpenCL.dll and
// macOS its OpenCL framework. Clove's own ICD is skipped, since that device is built in.
package system

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

func init() { driver.Installed = discover }

// library is the C API of one platform. Its callers, in package cl, have checked all host memory
// against what a call reaches.
type library struct {
	version int // as function.since
	resolve func(function) uintptr
	entries [slots]atomic.Uintptr

	// The addresses of the functions that scripts call.
	setArg, launch, read, write, wait, eventInfo, releaseEvent uintptr
}

// entry returns the address of f.
func (l *library) entry(f function) (uintptr, error) {
	if address := l.entries[f.slot].Load(); address != 0 {
		return address, nil
	}
	// An older driver's dispatch table ends before the slots of newer calls.
	if f.since <= l.version {
		if address := l.resolve(f); address != 0 {
			l.entries[f.slot].Store(address)
			return address, nil
		}
	}
	return 0, driver.Errorf(driver.InvalidOperation, "the driver lacks %s, of OpenCL %d.%d: %w",
		f.name, f.since/10, f.since%10, errors.ErrUnsupported)
}

// invoke calls C with integers, booleans, pointers and slices. An empty slice is a null pointer.
func invoke(address uintptr, args ...any) uintptr {
	words := make([]uintptr, len(args))
	for i, arg := range args {
		// Value.Pointer makes what it points to escape, so a growing stack cannot move it.
		switch v := reflect.ValueOf(arg); {
		case v.CanUint():
			words[i] = uintptr(v.Uint())
		case v.CanInt():
			words[i] = uintptr(v.Int())
		case v.Kind() == reflect.Bool:
			if v.Bool() {
				words[i] = 1
			}
		case v.IsValid() && (v.Kind() != reflect.Slice || v.Len() > 0):
			words[i] = v.Pointer()
		}
	}
	result := callC(address, words)
	runtime.KeepAlive(args)
	return result
}

// call calls a function that returns an error code.
func (l *library) call(f function, args ...any) error {
	address, err := l.entry(f)
	if err != nil {
		return err
	}
	return check(f, int32(invoke(address, args...)))
}

// create calls a function that returns a handle, and its error code through a last argument.
func (l *library) create(f function, args ...any) (uintptr, error) {
	address, err := l.entry(f)
	if err != nil {
		return 0, err
	}
	var code int32
	handle := invoke(address, append(args, &code)...)
	return handle, check(f, code)
}

// query calls a function whose last three arguments are those of an info query.
func (l *library) query(f function, args ...any) ([]byte, error) {
	var size uintptr
	if err := l.call(f, append(args, 0, nil, &size)...); err != nil || size == 0 {
		return nil, err
	}
	answer := make([]byte, size)
	if err := l.call(f, append(args, size, answer, nil)...); err != nil {
		return nil, err
	}
	return answer, nil
}

// list calls a function whose last three arguments are a capacity, an array and a count.
func list[T any](call func(tail ...any) error) ([]T, error) {
	var count uint32
	if err := call(0, nil, &count); err != nil || count == 0 {
		return nil, err
	}
	items := make([]T, count)
	if err := call(count, items, nil); err != nil {
		return nil, err
	}
	return items, nil
}

func check(f function, code int32) error {
	if code == 0 {
		return nil
	}
	return driver.Errorf(driver.Code(code), "%s failed", f.name)
}

func cString(s string) []byte { return append([]byte(s), 0) }

func goString(b []byte) string { return string(bytes.TrimRight(b, "\x00")) }

// pointer converts an address in C's memory.
func pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func cMemory(address uintptr, size uint64) []byte {
	return unsafe.Slice((*byte)(pointer(address)), size)
}

// openPlatform checks that a platform is usable. It returns nil for Clove's own.
func openPlatform(handle uintptr, resolve func(function) uintptr) (driver.Platform, error) {
	p := &platform{object{&library{version: 10, resolve: resolve}, handle}}
	name, err := p.Info(driver.PlatformName)
	if err != nil || goString(name) == "Clove" {
		return nil, err
	}
	version, err := p.Info(driver.PlatformVersion)
	if err != nil {
		return nil, err
	}
	var major, minor int
	if _, err := fmt.Sscanf(goString(version), "OpenCL %d.%d", &major, &minor); err != nil || major*10+minor < 12 {
		return nil, fmt.Errorf("%s has version %q, and OpenCL 1.2 is needed", goString(name), goString(version))
	}
	l := p.lib
	l.version = major*10 + minor
	for address, f := range map[*uintptr]function{
		&l.setArg: clSetKernelArg, &l.launch: clEnqueueNDRangeKernel, &l.read: clEnqueueReadBuffer,
		&l.write: clEnqueueWriteBuffer, &l.wait: clWaitForEvents, &l.eventInfo: clGetEventInfo, &l.releaseEvent: clReleaseEvent,
	} {
		if *address, err = l.entry(f); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// openPlatforms opens what a function like clGetPlatformIDs lists.
func openPlatforms(getIDs uintptr, resolve func(platform uintptr, f function) uintptr) ([]driver.Platform, error) {
	handles, err := list[uintptr](func(tail ...any) error {
		return check(clGetPlatformIDs, int32(invoke(getIDs, tail...)))
	})
	if err != nil {
		return nil, err
	}
	var platforms []driver.Platform
	for _, handle := range handles {
		p, failure := openPlatform(handle, func(f function) uintptr { return resolve(handle, f) })
		if err = errors.Join(err, failure); p != nil {
			platforms = append(platforms, p)
		}
	}
	return platforms, err
}

// openLoader opens the platforms of a library that exports the whole API by name.
func openLoader(path string) ([]driver.Platform, error) {
	defer keepSignals()()
	symbol, err := openLibrary(path)
	if err != nil {
		return nil, fmt.Errorf("no OpenCL loader: %w", err)
	}
	getIDs := symbol(clGetPlatformIDs.name)
	if getIDs == 0 {
		return nil, fmt.Errorf("%s has no %s", path, clGetPlatformIDs.name)
	}
	platforms, err := openPlatforms(getIDs, func(_ uintptr, f function) uintptr { return symbol(f.name) })
	if err != nil && !errors.Is(err, driver.PlatformNotFoundKHR) {
		return platforms, fmt.Errorf("%s: %w", path, err)
	}
	return platforms, nil
}
