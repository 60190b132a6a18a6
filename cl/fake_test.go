package cl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
)

// These tests stand in for drivers that the machine does not have.

type fakeDevice struct {
	driver.Device
	answers map[driver.Param][]byte
}

func (d fakeDevice) Info(name driver.Param) ([]byte, error) {
	if answer, ok := d.answers[name]; ok {
		return answer, nil
	}
	return nil, driver.InvalidValue
}

func words(values ...uint32) (b []byte) {
	for _, v := range values {
		b = binary.NativeEndian.AppendUint32(b, v)
	}
	return b
}

func TestPCIAddressOfEachVendor(t *testing.T) {
	for extension, want := range map[string]string{
		"cl_khr_pci_bus_info":           "0001:02:03.4",
		"cl_nv_device_attribute_query":  "0005:3b:02.1",
		"cl_amd_device_attribute_query": "0000:c1:00.2",
		"cl_khr_fp64":                   "<nil>",
	} {
		d := &Device{drv: fakeDevice{answers: map[driver.Param][]byte{
			driver.DeviceExtensions:    []byte("cl_khr_icd " + extension + "\x00"),
			driver.DevicePCIBusInfoKHR: words(1, 2, 3, 4),
			driver.DevicePCIDomainIDNV: words(5),
			driver.DevicePCIBusIDNV:    words(0x3b),
			driver.DevicePCISlotIDNV:   words(2<<3 | 1),
			driver.DeviceTopologyAMD:   append(words(1, 0, 0, 0, 0), 0, 0xc1, 0, 2),
		}}}
		if got := fmt.Sprint(d.Info().PCI); got != want || want != "<nil>" && !d.matches(0, want) {
			t.Errorf("with %s the address is %s, want %s", extension, got, want)
		}
	}
}

type silentKernel struct{ driver.Kernel }

func (silentKernel) ArgInfo(uint32, driver.Param) ([]byte, error) {
	return nil, driver.KernelArgInfoNotAvailable
}

func TestArgumentsAreCheckedWithoutArgInfo(t *testing.T) {
	d, _ := FindDevice("builtin")
	q, err := d.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	prog, err := q.Build("kernel void k(global const T *in, uint n) {}", Define("T", "unsigned short"))
	if err != nil {
		t.Fatal(err)
	}
	prog.inputs[0].source = "kernel void k(global const T *in, uint n) { vendor_magic(); }"
	prog.inputs[0].flags = append(prog.inputs[0].flags, "-cl-vendor-verbose")
	k := prog.Kernel("k")
	k.function.params = prog.signature(silentKernel{k.function.drv}, "k")
	if got, want := k.function.params[0].ParamInfo, (ParamInfo{"in", "ushort*", SpaceGlobal, AccessNone, Const}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	err = k.Launch(Range(1), nil, -1).Wait(context.Background())
	if !errors.Is(err, ErrInvalidArgValue) || !strings.Contains(err.Error(), "(n): -1 does not fit in uint") {
		t.Errorf("got error %v", err)
	}
}

// strictQueue refuses rectangles of more than two rows.
type strictQueue struct{ driver.Queue }

func RefuseTallRegions(q *Queue) { q.drv = strictQueue{q.drv} }

func unlessTall(region [3]uint64, enqueue func() (driver.Event, error)) (driver.Event, error) {
	if region[1]*region[2] > 2 {
		return nil, driver.InvalidValue
	}
	return enqueue()
}

func (q strictQueue) ReadRect(s driver.Sync, m driver.Mem, at, host driver.Layout, region [3]uint64, dst []byte) (driver.Event, error) {
	return unlessTall(region, func() (driver.Event, error) { return q.Queue.ReadRect(s, m, at, host, region, dst) })
}

func (q strictQueue) CopyRect(s driver.Sync, src, dst driver.Mem, from, to driver.Layout, region [3]uint64) (driver.Event, error) {
	return unlessTall(region, func() (driver.Event, error) { return q.Queue.CopyRect(s, src, dst, from, to, region) })
}
