package core

import (
	"testing"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
)

func TestEveryDeviceQueryHasAnAnswer(t *testing.T) {
	d := must(RootDevice())
	for name := driver.DeviceType; name <= driver.DeviceIntegerDotProductAccelerationProperties4x8bitPackedKHR; name++ {
		if _, err := d.Info(name); (err != nil) != (name == 0x105F) { // which no query has
			t.Errorf("%#x: %v", name, err)
		}
	}
	wantCode(t, errOf(d.Info(driver.DevicePCIBusInfoKHR)), driver.InvalidValue)
}

func TestPartition(t *testing.T) {
	d := newDevice(must(cpu.New("", "5")), nil, nil)
	const equally, byCounts = driver.DevicePartitionEqually, driver.DevicePartitionByCounts
	wantCode(t, errOf(d.Partition([]uint64{equally, 0})), driver.InvalidValue)
	wantCode(t, errOf(d.Partition([]uint64{byCounts, 3, 3, 0})), driver.InvalidDevicePartitionCount)
	wantCode(t, errOf(d.Partition([]uint64{byCounts, 2, 1<<64 - 1, 0})), driver.InvalidDevicePartitionCount)

	parts := must(d.Partition([]uint64{byCounts, 4, 1, 0}))
	halves := must(parts[0].Partition([]uint64{equally, 2}))
	if len(halves) != 2 || number(halves[1], driver.DeviceMaxComputeUnits) != 2 {
		t.Errorf("got %d parts", len(halves))
	}
	c := must(Platform(spirv.Compiler{}).CreateContext(parts[:1], driver.ContextOptions{}))
	wantCode(t, errOf(c.CreateQueue(halves[1], 0)), driver.Success)
	wantCode(t, errOf(c.CreateQueue(parts[1], 0)), driver.InvalidDevice)
}
