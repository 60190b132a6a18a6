// Libclove is Clove as an installable client driver, for programs in any language.
//
// It is two libraries. The loader opens the C stub in the folder stub, which loads this package,
// linked with the folder guest, on first real use. For each entry point clName, this package
// exports cloveName, which turns the call's arguments into those of package core, and nothing else.
//
// Run as a program, it prints the header from which the stub answers queries about the platform.
package main

import (
	"fmt"
	"log"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
)

func main() {
	fmt.Println("enum {")
	for _, code := range []driver.Code{
		driver.Success, driver.DeviceNotFound, driver.DeviceNotAvailable, driver.InvalidValue,
		driver.InvalidDeviceType, driver.InvalidPlatform, driver.InvalidOperation,
	} {
		fmt.Printf("\t%v = %d,\n", code, int32(code))
	}
	fmt.Printf("\tCL_DEVICE_TYPE_DEFAULT = %d,\n\tCL_DEVICE_TYPE_CPU = %d,\n\tCL_DEVICE_TYPE_CUSTOM = %d,\n};\n",
		driver.DeviceTypeDefault, driver.DeviceTypeCPU, driver.DeviceTypeCustom)
	fmt.Printf("#define CL_DEVICE_TYPE_ALL %#x\n", uint64(driver.DeviceTypeAll))

	fmt.Println("static const struct answer platform_answers[] = {")
	for _, name := range []driver.Param{
		driver.PlatformProfile, driver.PlatformVersion, driver.PlatformName, driver.PlatformVendor,
		driver.PlatformExtensions, driver.PlatformHostTimerResolution, driver.PlatformNumericVersion,
		driver.PlatformExtensionsWithVersion, driver.PlatformICDSuffixKHR,
	} {
		value, err := core.Platform(spirv.Compiler{}).Info(name)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("\t{%#x, %d, \"", uint32(name), len(value))
		for _, b := range value {
			fmt.Printf(`\%o`, b)
		}
		fmt.Println(`"},`)
	}
	fmt.Println("};")
}
