package core

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program"
)

// Versions that many extensions and features share.
const (
	v100 version = 1 << 22
	v200 version = 2 << 22
	v300 version = 3 << 22
	v310         = v300 | minor

	minor version = 1 << 12 // the step from one minor version to the next
)

const openCLVersion = "OpenCL 3.1 Clove " + Version

func languageVersions() (list []nameVersion) {
	for _, v := range []version{v100, v100 + minor, v100 + 2*minor, v300, v310} {
		list = append(list, nameVersion{"OpenCL C", v})
	}
	return list
}

// extensions lists those of the platform and of its devices.
func extensions() []string {
	own := []string{
		"cl_khr_icd", "cl_khr_device_uuid", "cl_khr_image2d_from_buffer", "cl_khr_suggested_local_work_size",
		"cl_khr_command_buffer", "cl_intel_unified_shared_memory", "cl_khr_il_program", "cl_khr_spirv_queries",
	}
	return slices.Concat(own, program.SPIRV.OpenCLExtensions, program.Extensions[:])
}

func versionedExtensions() []nameVersion {
	list := versioned(extensions(), v100)
	for i := range list {
		switch list[i].name {
		case "cl_khr_integer_dot_product":
			list[i].version = v200
		case "cl_intel_unified_shared_memory":
			list[i].version = v100 + minor
		case "cl_khr_command_buffer": // which is experimental, and has changed its functions between revisions
			list[i].version = 9*minor + 8
		}
	}
	return list
}

func versioned(names []string, v version) []nameVersion {
	list := make([]nameVersion, len(names))
	for i, name := range names {
		list[i] = nameVersion{name, v}
	}
	return list
}

// versionInfo answers the device's queries about the versions, extensions and languages that it has.
func versionInfo(name driver.Param) any {
	switch name {
	case driver.DeviceVersion:
		return openCLVersion
	case driver.DeviceNumericVersion:
		return v310
	case driver.DeviceExtensions:
		return strings.Join(extensions(), " ")
	case driver.DeviceExtensionsWithVersion:
		return versionedExtensions()
	case driver.DeviceOpenCLCFeatures:
		return versioned(program.Features[:], v300)
	case driver.DeviceOpenCLCAllVersions:
		return languageVersions()
	case driver.DeviceILVersion:
		names := make([]string, program.SPIRV.MinorVersions)
		for i := range names {
			names[i] = fmt.Sprint("SPIR-V_1.", i)
		}
		return strings.Join(names, " ")
	case driver.DeviceILsWithVersion:
		list := make([]nameVersion, program.SPIRV.MinorVersions)
		for i := range list {
			list[i] = nameVersion{"SPIR-V", v100 + version(i)*minor}
		}
		return list
	case driver.DeviceSPIRVExtendedInstructionSets:
		return staticStrings(program.SPIRV.InstructionSets)
	case driver.DeviceSPIRVExtensions:
		return staticStrings(program.SPIRV.Extensions)
	case driver.DeviceSPIRVCapabilities:
		return program.SPIRV.Capabilities
	}
	return nil
}

var cStrings sync.Map // a string, to its bytes and a zero

// staticStrings returns the addresses of C strings that last as long as the process.
func staticStrings(list []string) []uint64 {
	addresses := make([]uint64, len(list))
	for i, s := range list {
		kept, _ := cStrings.LoadOrStore(s, append([]byte(s), 0))
		addresses[i] = uint64(uintptr(unsafe.Pointer(&kept.([]byte)[0])))
	}
	return addresses
}
