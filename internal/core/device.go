package core

import (
	"slices"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

// Device is the CPU, or some of its threads.
type Device struct {
	header
	cpu       *cpu.Device
	facts     cpu.Info
	parent    *Device
	partition []uint64 // the properties that made a sub-device, with their final zero
}

func newDevice(processor *cpu.Device, parent *Device, partition []uint64) *Device {
	d := &Device{cpu: processor, facts: processor.Info(), parent: parent, partition: partition}
	d.start(driver.InvalidDevice)
	return d
}

// Retain adds a reference to a sub-device.
func (d *Device) Retain() error {
	if d.parent == nil {
		return nil
	}
	return d.header.Retain()
}

// Release takes a reference from a sub-device.
func (d *Device) Release() error {
	if d.parent == nil {
		return nil
	}
	return release(d)
}

func (d *Device) destroy() []Object { return []Object{d.parent} }

// Partition divides the device's threads, equally or by counts.
func (d *Device) Partition(properties []uint64) ([]driver.Device, error) {
	counts, err := d.partitionCounts(properties)
	if err != nil {
		return nil, err
	}
	if err := holdAll(slices.Repeat([]*Device{d}, len(counts))...); err != nil {
		return nil, err
	}
	properties = append(slices.Clip(properties), 0)
	parts, first := make([]driver.Device, len(counts)), 0
	for i, count := range counts {
		parts[i] = newDevice(d.cpu.Sub(first, int(count)), d, properties)
		first += int(count)
	}
	return parts, nil
}

// partitionCounts returns the number of threads in each part.
func (d *Device) partitionCounts(properties []uint64) ([]uint64, error) {
	threads := uint64(d.facts.Threads)
	if len(properties) < 2 || threads == 1 {
		return nil, invalidValue("the properties name no way to partition this device")
	}
	switch scheme, values := properties[0], properties[1:]; {
	case scheme == driver.DevicePartitionEqually && len(values) == 1 && values[0] > 0:
		each := values[0]
		if each == threads {
			return nil, driver.Errorf(driver.DevicePartitionFailed, "a part of %d compute units is the whole device", each)
		}
		if each < threads {
			return slices.Repeat(values, int(threads/each)), nil
		}
	case scheme == driver.DevicePartitionByCounts && slices.Index(values, 0) == len(values)-1:
		counts, total := values[:len(values)-1], uint64(0)
		for _, count := range counts {
			total += min(count, threads+1)
		}
		if total > 0 && total <= threads {
			return counts, nil
		}
	default:
		return nil, invalidValue("the device can be partitioned equally or by counts, not by %#x", properties)
	}
	return nil, driver.Errorf(driver.InvalidDevicePartitionCount, "the parts must have 1 to %d compute units in all", threads)
}

// within reports whether d is one of the devices, or a part of one.
func (d *Device) within(devices []*Device) bool {
	return d != nil && (slices.Contains(devices, d) || d.parent.within(devices))
}

// ownDevices checks a list of devices, each of which must be within among unless that is nil.
func ownDevices(list []driver.Device, among []*Device) ([]*Device, error) {
	devices := make([]*Device, len(list))
	for i, item := range list {
		d, err := ownDevice(item, among)
		if err != nil {
			return nil, err
		}
		devices[i] = d
	}
	return devices, nil
}

func ownDevice(device driver.Device, among []*Device) (*Device, error) {
	d, err := own[*Device](device, driver.InvalidDevice, "the device")
	if err == nil && among != nil && !d.within(among) {
		return nil, driver.Errorf(driver.InvalidDevice, "the device is not one of this object's")
	}
	return d, err
}
