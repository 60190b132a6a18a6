package core

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/ir"
)

// minSubGroupWidth is the least that the library's work-group functions have room for.
const minSubGroupWidth = 4

// subGroupWidths lists those that a kernel may require.
func (d *Device) subGroupWidths() (widths []uint64) {
	for w := minSubGroupWidth; w <= d.facts.SubGroupWidth; w *= 2 {
		widths = append(widths, uint64(w))
	}
	return widths
}

// subGroupWidth is that which the kernel requires, if it can have it, and else the device's.
func (k *Kernel) subGroupWidth() uint64 {
	d, required := k.program.devices[0], uint64(k.signature.SubGroupSize)
	if slices.Contains(d.subGroupWidths(), required) {
		return required
	}
	return uint64(d.facts.SubGroupWidth)
}

// lowering returns how the kernel's IR is made. A width that the device lacks is no error if nothing can tell.
func (k *Kernel) lowering() func() (*ir.Module, error) {
	linked, signature, d, width := k.linked, k.signature, k.program.devices[0], int(k.subGroupWidth())
	return func() (*ir.Module, error) {
		m := linked.Lower(signature)
		switch required := signature.SubGroupSize; {
		case width < d.facts.SubGroupWidth:
			m.SplitSubGroups(width)
		case required != 0 && required != width && m.UsesSubGroups():
			return nil, fmt.Errorf("kernel %s requires sub-groups of %d, and the device has those of %v", signature.Name, required, d.subGroupWidths())
		}
		return m, nil
	}
}

// SubGroupInfo answers clGetKernelSubGroupInfo. A local size has three dimensions in the answer.
func (k *Kernel) SubGroupInfo(device driver.Device, name driver.Param, input []uint64) ([]byte, error) {
	if _, err := k.device(device); err != nil {
		return nil, err
	}
	return answer(name, k.subGroupInfo(k.subGroupWidth(), name, input))
}

func (k *Kernel) subGroupInfo(width uint64, name driver.Param, input []uint64) any {
	count := func(items uint64) uint64 { return (items + width - 1) / width }
	switch name {
	case driver.KernelMaxNumSubGroups:
		return count(k.maxGroupSize())
	case driver.KernelCompileSubGroupSizeINTEL:
		return size(k.signature.SubGroupSize)
	case driver.KernelCompileNumSubGroups:
		return size(0)
	case driver.KernelMaxSubGroupSizeForNDRange, driver.KernelSubGroupCountForNDRange:
		local := [3]uint64{1, 1, 1}
		if copy(local[:], input) == 0 || len(input) > 3 {
			return invalidValue("the input is not a local size")
		}
		if name == driver.KernelSubGroupCountForNDRange {
			return count(volume(local))
		}
		return width
	case driver.KernelLocalSizeForSubGroupCount:
		if len(input) != 1 {
			return invalidValue("the input is not a count of sub-groups")
		}
		local := k.requiredSize()
		if local[0] == 0 {
			local = [3]uint64{min(input[0], cpu.MaxGroupSize) * width, 1, 1}
		}
		if items := volume(local); items == 0 || items > k.maxGroupSize() || count(items) != input[0] {
			local = [3]uint64{}
		}
		return slices.Clone(local[:])
	}
	return nil
}
