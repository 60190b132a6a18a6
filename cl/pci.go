package cl

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
)

// PCIAddress is where a device sits on the PCI bus.
type PCIAddress struct {
	Domain, Bus, Device, Function uint32
}

// String returns the address as lspci -D prints it: 0000:01:00.0.
func (a PCIAddress) String() string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", a.Domain, a.Bus, a.Device, a.Function)
}

// ParsePCIAddress reads an address such as 0000:01:00.0. The domain may have up to eight digits, as
// nvidia-smi prints it, or be left out.
func ParsePCIAddress(text string) (PCIAddress, error) {
	slot, function, _ := strings.Cut(text, ".")
	fields := append(strings.Split(slot, ":"), function)
	if len(fields) == 3 {
		fields = append([]string{"0"}, fields...)
	}
	var parts [4]uint32
	for i, bits := range [...]int{32, 8, 5, 3} {
		n, err := strconv.ParseUint(fields[min(i, len(fields)-1)], 16, bits)
		if err != nil || len(fields) != len(parts) {
			return PCIAddress{}, invalid("%q is not a PCI address like 0000:01:00.0", text)
		}
		parts[i] = uint32(n)
	}
	return PCIAddress{parts[0], parts[1], parts[2], parts[3]}, nil
}

// pci returns nil for a device with no address. It goes by the extensions, since some drivers
// answer these queries with zeros regardless.
func (d *Device) pci() *PCIAddress {
	ask, word := query(d.drv.Info), binary.NativeEndian.Uint32
	if d.HasExtension("cl_khr_pci_bus_info") {
		if b := ask.bytes(driver.DevicePCIBusInfoKHR); len(b) == 16 {
			return &PCIAddress{word(b), word(b[4:]), word(b[8:]), word(b[12:])}
		}
	}
	if d.HasExtension("cl_nv_device_attribute_query") {
		if bus, slot := ask.bytes(driver.DevicePCIBusIDNV), ask.bytes(driver.DevicePCISlotIDNV); len(bus) == 4 && len(slot) == 4 {
			return &PCIAddress{uint32(ask.uint(driver.DevicePCIDomainIDNV)), word(bus), word(slot) >> 3, word(slot) & 7}
		}
	}
	if d.HasExtension("cl_amd_device_attribute_query") {
		const pcie = 1 // the first word of a cl_device_topology_amd, whose last three bytes are the address
		if b := ask.bytes(driver.DeviceTopologyAMD); len(b) == 24 && word(b) == pcie {
			return &PCIAddress{0, uint32(b[21]), uint32(b[22]), uint32(b[23])}
		}
	}
	return nil
}
