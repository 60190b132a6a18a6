package cpu

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

func describeMachine(info *Info) {
	status := struct { // a MEMORYSTATUSEX
		size, load uint32
		physical   uint64
		_          [6]uint64
	}{size: 64}
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok != 0 {
		info.MemoryBytes = status.physical
	}
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, registry.QUERY_VALUE)
	if err != nil {
		return
	}
	defer key.Close()
	for name, field := range map[string]*string{"ProcessorNameString": &info.CPU, "VendorIdentifier": &info.Vendor} {
		if value, _, err := key.GetStringValue(name); err == nil {
			*field = strings.TrimSpace(value)
		}
	}
	mhz, _, _ := key.GetIntegerValue("~MHz")
	info.MHz = int(mhz)
}
