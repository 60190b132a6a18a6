package core

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
)

// minSubGroupWidth is the least that the library's work-group functions have room for.
const minSubGroupWidth = 4

// subGroupWidths lists those that a kernel may require of a device whose own is so wide.
func subGroupWidths(widest int) (widths []uint64) {
	for w := minSubGroupWidth; w <= widest; w *= 2 {
		widths = append(widths, uint64(w))
	}
	return widths
}

// subGroupWidth is that which k requires, if it can have it, and else the device's.
func subGroupWidth(k *program.Kernel, widest int) int {
	if slices.Contains(subGroupWidths(widest), uint64(k.SubGroupSize)) {
		return k.SubGroupSize
	}
	return widest
}

// Lower makes k's IR, for a device with sub-groups so wide. A width that it lacks is no error if nothing can tell.
func Lower(p *program.Program, k *program.Kernel, widest int) (*ir.Module, error) {
	m, width := p.Lower(k), subGroupWidth(k, widest)
	switch required := k.SubGroupSize; {
	case width < widest:
		m.SplitSubGroups(width)
	case required != 0 && required != width && m.UsesSubGroups():
		return nil, fmt.Errorf("kernel %s requires sub-groups of %d, and the device has those of %v", k.Name, required, subGroupWidths(widest))
	}
	return m, nil
}

// lowering returns how the kernel's IR is made. It outlives the kernel, so it does not refer to that.
func (k *Kernel) lowering() func() (*ir.Module, error) {
	linked, signature, widest := k.linked, k.signature, k.program.devices[0].facts.SubGroupWidth
	return func() (*ir.Module, error) { return Lower(linked, signature, widest) }
}

// SubGroupInfo answers clGetKernelSubGroupInfo. A local size has three dimensions in the answer.
func (k *Kernel) SubGroupInfo(device driver.Device, name driver.Param, input []uint64) ([]byte, error) {
	if _, err := k.device(device); err != nil {
		return nil, err
	}
	width := subGroupWidth(k.signature, k.program.devices[0].facts.SubGroupWidth)
	return answer(name, k.subGroupInfo(uint64(width), name, input))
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
