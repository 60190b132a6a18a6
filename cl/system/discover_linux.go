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
	getIDs := symbol(name)
	if lookup := symbol("clGetExtensionFunctionAddress"); getIDs == 0 && lookup != 0 {
		getIDs = invoke(lookup, cString(name))
	}
	if getIDs == 0 {
		return nil, fmt.Errorf("%s is not an OpenCL driver: it has no %s", path, name)
	}
	if seen[getIDs] {
		return nil, nil
	}
	seen[getIDs] = true
	return openPlatforms(getIDs, dispatch)
}

// dispatch reads the table that the first word of an ICD's every object points to.
func dispatch(platform uintptr, f function) uintptr {
	table := *(*unsafe.Pointer)(pointer(platform))
	return *(*uintptr)(unsafe.Add(table, f.slot*8))
}
