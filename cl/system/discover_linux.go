//go:build amd64 || arm64

package system

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

const vendorsFolder = "/etc/OpenCL/vendors"

// discover does a loader's job itself, because the loaders keep quiet about drivers that fail.
func discover() ([]driver.Platform, error) {
	vendors := cmp.Or(os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH"))
	entries := append(filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES")), vendorEntries(cmp.Or(vendors, vendorsFolder))...)
	if len(entries) == 0 && vendors == "" {
		return openLoader("libOpenCL.so.1")
	}
	var platforms []driver.Platform
	var failures []error
	seen := map[uintptr]bool{}
	for _, entry := range entries {
		found, err := openICD(entry, seen)
		platforms = append(platforms, found...)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", entry, err))
		}
	}
	return platforms, errors.Join(failures...)
}

// vendorEntries returns the .icd files or the library that OCL_ICD_VENDORS may stand for.
func vendorEntries(vendors string) []string {
	files, err := os.ReadDir(vendors)
	switch {
	case err == nil || vendors == vendorsFolder:
		var entries []string
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".icd" {
				entries = append(entries, filepath.Join(vendors, file.Name()))
			}
		}
		return entries
	case filepath.Ext(vendors) == ".icd" && !strings.Contains(vendors, "/") && errors.Is(err, os.ErrNotExist):
		return []string{filepath.Join(vendorsFolder, vendors)}
	}
	return []string{vendors}
}

// openICD opens the platforms of a library, or of the one that an .icd file names, unless it is
// among those seen.
func openICD(path string, seen map[uintptr]bool) ([]driver.Platform, error) {
	if filepath.Ext(path) == ".icd" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		path, _, _ = strings.Cut(strings.TrimSpace(string(text)), "\n")
		if path = strings.TrimSpace(path); path == "" {
			return nil, errors.New("the file names no library")
		}
	}
	defer keepSignals()()
	symbol, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	const name = "clIcdGetPlatformIDsKHR"
	getIDs := extension(symbol, name)
	if getIDs == 0 {
		return nil, fmt.Errorf("%s is not an OpenCL driver: it has no %s", path, name)
	}
	if seen[getIDs] {
		return nil, nil
	}
	seen[getIDs] = true
	lookup := extension(symbol, "clIcdGetFunctionAddressForPlatformKHR")
	return openPlatforms(getIDs, func(platform uintptr, f function) uintptr { return dispatch(platform, lookup, f) })
}

// extension returns a function of cl_khr_icd, which a driver need not export, or 0.
func extension(symbol func(string) uintptr, name string) uintptr {
	if lookup := symbol("clGetExtensionFunctionAddress"); lookup != 0 {
		if address := invoke(lookup, cString(name)); address != 0 {
			return address
		}
	}
	return symbol(name)
}

// icd2Tag is CL_ICD2_TAG_KHR, which a driver of cl_khr_icd 2.0 has in place of clGetPlatformIDs.
const icd2Tag = 0x4F50454E434C3331

// dispatch finds a function in the table that the first word of an ICD's every object points to.
// Since cl_khr_icd 2.0 the table may be empty, and lookup gives functions by name. The dispatch data
// of such a platform is left alone: it belongs to a loader, which the process may have too.
func dispatch(platform, lookup uintptr, f function) uintptr {
	table := *(*unsafe.Pointer)(pointer(platform))
	slot := func(f function) uintptr { return *(*uintptr)(unsafe.Add(table, f.slot*8)) }
	switch {
	case slot(clGetPlatformIDs) != icd2Tag:
		return slot(f)
	case lookup == 0:
		return 0
	}
	return invoke(lookup, platform, cString(f.name))
}
