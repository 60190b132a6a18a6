package cl

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// Kernel is a kernel function of a program, and lasts as long as that.
type Kernel struct {
	function *function
	name     string
	program  *Program
	queue    *Queue
	err      error
}

// function is what all the Kernels of one name share.
type function struct {
	drv    driver.Kernel
	params []param

	analysis, start sync.Once
	analysed        chan struct{} // made by start
	isAnalysed      atomic.Bool
	effects         atomic.Pointer[effects]
}

// Err returns why [Program.Kernel] found no kernel, or nil.
func (k *Kernel) Err() error { return k.err }

// On returns the same kernel with its launches going to q, a queue of the same context.
func (k *Kernel) On(q *Queue) *Kernel {
	moved := *k
	moved.queue = q
	if k.err == nil && q.context != k.program.queue.context {
		moved.err = driver.Errorf(driver.InvalidContext, "the program belongs to another context than the queue")
	}
	return &moved
}

// NDRange is the work-items of a launch, and what the launch waits for.
type NDRange struct {
	extent driver.Range
	after  []*Event
	err    error
}

// Range returns a range of work-items in one, two or three dimensions. The driver chooses its
// work-groups. A launch over an empty range does nothing.
func Range(size ...int) NDRange {
	r := NDRange{extent: driver.Range{Dims: len(size)}}
	if len(size) < 1 || len(size) > 3 {
		r.err = driver.Errorf(driver.InvalidWorkDimension, "a range has 1 to 3 dimensions, not %d", len(size))
	}
	r.extent.Global = r.sizes("size", size, 0, driver.InvalidGlobalWorkSize)
	return r
}

// sizes converts one number for each dimension, or notes why it cannot.
func (r *NDRange) sizes(what string, numbers []int, least int, code driver.Code) (sizes [3]uint64) {
	if r.err != nil {
		return sizes
	}
	if len(numbers) != r.extent.Dims || len(numbers) == 0 || slices.Min(numbers) < least {
		r.err = driver.Errorf(code, "a range of %d dimensions cannot have the %s %v", r.extent.Dims, what, slices.Clone(numbers))
		return sizes
	}
	for i, n := range numbers {
		sizes[i] = uint64(n)
	}
	return sizes
}

// Group sets the size of a work-group. It must divide the range's, unless the kernel is built for
// non-uniform work-groups.
func (r NDRange) Group(size ...int) NDRange {
	r.extent.Local = r.sizes("group size", size, 1, driver.InvalidWorkGroupSize)
	return r
}

// Tile is [NDRange.Group], but rounds the range up to whole groups. The kernel must ignore the
// work-items that this adds.
func (r NDRange) Tile(size ...int) NDRange {
	if r = r.Group(size...); r.err == nil {
		for i, n := range r.extent.Local[:r.extent.Dims] {
			r.extent.Global[i] = (r.extent.Global[i] + n - 1) / n * n
		}
	}
	return r
}

// Offset sets the global id of the first work-item.
func (r NDRange) Offset(id ...int) NDRange {
	r.extent.Offset = r.sizes("offset", id, 0, driver.InvalidGlobalOffset)
	return r
}

// After makes a launch over the range wait for these events too.
func (r NDRange) After(events ...*Event) NDRange {
	r.after = append(slices.Clip(r.after), events...)
	return r
}

// Launch runs the kernel for each work-item of r. The arguments are checked against its parameters:
//
//	global float *, constant float *   a *Buffer[float32], or nil for a null pointer
//	local float *                      a Local[float32], which may be empty
//	char ... ulong                     int8 ... uint64, or an int that fits
//	float, double, half                float32, float64, Half; or a float64 or an int, which is rounded
//	float4                             a Float4
//	a struct                           a struct with the same fields at the same offsets
//	image2d_t and its kin              an *Image
//	sampler_t                          a Sampler
//
// A buffer of scalars also serves for a pointer to their vectors, and the reverse; for anything else
// there is [Cast]. A wrong argument fails the event with an [*ArgError].
func (k *Kernel) Launch(r NDRange, args ...any) *Event { return k.launch(&r, args, false) }

// Enqueue is [Kernel.Launch] without the event. A failure reaches the program through the buffers
// that the kernel writes, or through [Queue.Finish].
func (k *Kernel) Enqueue(r NDRange, args ...any) { k.launch(&r, args, true) }

func (k *Kernel) groupInfo() query {
	return func(name driver.Param) ([]byte, error) { return k.function.drv.WorkGroupInfo(k.queue.device.drv, name) }
}

// KernelInfo describes a kernel on its queue's device.
type KernelInfo struct {
	Name              string
	Program           *Program
	Params            []ParamInfo
	Attributes        string
	MaxGroupSize      int
	RequiredGroupSize [3]int // zeros unless the source has reqd_work_group_size
	GroupSizeMultiple int    // the preferred one
	LocalMemorySize   int    // in bytes, for a work-group
	PrivateMemorySize int    // in bytes, for a work-item
	ReferenceCount    int
}

// ParamInfo describes a parameter of a kernel. It is zero where neither the driver nor the source
// can tell, as for some drivers' binaries.
type ParamInfo struct {
	Name       string
	Type       string // such as "float4*"
	Space      AddressSpace
	Access     Access
	Qualifiers Qualifiers
}

// Info describes the kernel.
func (k *Kernel) Info() (KernelInfo, error) {
	if k.err != nil {
		return KernelInfo{}, k.err
	}
	return holding(k.program.res, func() (KernelInfo, error) {
		ask, failure := query(k.function.drv.Info).strict()
		group, groupFailure := k.groupInfo().strict()
		info := KernelInfo{
			Name:              k.name,
			Program:           k.program,
			Attributes:        ask.string(driver.KernelAttributes),
			MaxGroupSize:      group.int(driver.KernelWorkGroupSize),
			RequiredGroupSize: group.sizes(driver.KernelCompileWorkGroupSize),
			GroupSizeMultiple: group.int(driver.KernelPreferredWorkGroupSizeMultiple),
			LocalMemorySize:   group.int(driver.KernelLocalMemSize),
			PrivateMemorySize: group.int(driver.KernelPrivateMemSize),
			ReferenceCount:    ask.int(driver.KernelReferenceCount),
		}
		for i := range k.function.params {
			info.Params = append(info.Params, k.function.params[i].ParamInfo)
		}
		return info, firstError(*failure, *groupFailure)
	})
}

// SubGroups returns how many sub-groups a work-group of the given size has, and the size of the largest.
func (k *Kernel) SubGroups(group ...int) (count, size int, err error) {
	r := Range(group...).Group(group...)
	if err := firstError(k.err, r.err); err != nil {
		return 0, 0, err
	}
	if k.queue.device.ask().int(driver.DeviceMaxNumSubGroups) == 0 {
		return 0, 0, unsupported("sub-groups on %s", k.queue.device)
	}
	ask := func(name driver.Param) (int, error) {
		answer, err := holding(k.program.res, func() ([]byte, error) {
			return k.function.drv.SubGroupInfo(k.queue.device.drv, name, r.extent.Local[:len(group)])
		})
		return int(min(number(answer), math.MaxInt32)), err
	}
	if count, err = ask(driver.KernelSubGroupCountForNDRange); err != nil {
		return 0, 0, err
	}
	size, err = ask(driver.KernelMaxSubGroupSizeForNDRange)
	return count, size, err
}
