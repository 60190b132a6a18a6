package cpu

import (
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Program owns the variables and the machine code of some kernels, which run on any sub-device.
type Program struct {
	// Allocations is where stored pointers are looked up, and gets the variables. An owner of several
	// programs may replace it before their first use.
	Allocations *Allocations

	target  *codegen.Target
	threads int
	checks  check.Mode

	lock      sync.Mutex
	kernels   map[string]*Kernel
	variables launch.Storage
	memory    []placed
}

// NewProgram returns a program with no kernels yet. They will have those checks.
func (d *Device) NewProgram(checks check.Mode) *Program {
	p := &Program{Allocations: new(Allocations), target: d.target, threads: len(d.workers), checks: checks, kernels: map[string]*Kernel{}}
	p.variables.Alloc = p.allocVariable
	return p
}

// Kernel returns the kernel of that name. lower is called at most once for a name, when first needed.
func (p *Program) Kernel(name string, lower func() (*ir.Module, error)) *Kernel {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.kernels[name] == nil {
		k := &Kernel{program: p, name: name}
		k.prepare = sync.OnceValue(func() error { return k.compiling(func() error { return k.load(lower) }) })
		p.kernels[name] = k
	}
	return p.kernels[name]
}

// Release frees all that p owns. No launch of it may be running, or follow.
func (p *Program) Release() {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, k := range p.kernels {
		if variants := k.variants.Swap(nil); variants != nil {
			for _, v := range *variants {
				v.free()
			}
		}
	}
	for _, m := range p.memory {
		p.Allocations.Remove(m.variable)
		m.Free()
	}
	p.memory = nil
}

func (p *Program) allocVariable(size, align int) ([]byte, error) {
	m, err := native.AllocZeroed(size + max(align-MemAlign, 0))
	if err != nil {
		return nil, err
	}
	variable := m.Bytes()[-launch.Address(m.Bytes())&uint64(align-1):][:size]
	p.memory = append(p.memory, placed{m, variable})
	p.Allocations.Add(variable)
	return variable, nil
}

// placed is a variable in its memory.
type placed struct {
	*Memory
	variable []byte
}

func (p *Program) place(variables []*ir.Variable) error {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.variables.Place(variables)
}

func (p *Program) addressOf(v *ir.Variable) uint64 {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.variables.Address(v)
}

// KernelInfo is what a kernel needs.
type KernelInfo struct {
	launch.Traits
	PrivateBytes int
}

// Kernel is a kernel with its variants.
type Kernel struct {
	program *Program
	name    string

	prepare  func() error // sets the rest of these, once
	info     KernelInfo
	source   *compile.Kernel
	params   []ir.Parameter
	size     int // in values
	effects  func() *analysis.Effects
	straight *analysis.Straight // or nil
	objects  []check.Object     // of its parameters, if it has checks
	layout   *check.Layout      // if those are in source already
	only     *variant           // the interpreter's, which assumes nothing

	variants       atomic.Pointer[[]*variant] // the oldest first; replaced, never changed
	lock           sync.Mutex                 // held to make one
	despecialized  despecialized
	footprints     atomic.Pointer[knownFootprints]
	rest, lastRest atomic.Int32 // see MayLead
	repeats        repeats
	noCopies       atomic.Bool // its reductions are not worth them
	stackBytes     atomic.Int64
}

// StackBytes returns the stack that k's latest machine code needs, which holds what it spills. Before any it is 0.
func (k *Kernel) StackBytes() int64 { return k.stackBytes.Load() }

// Info lowers k if that is yet to be done.
func (k *Kernel) Info() (KernelInfo, error) {
	err := k.prepare()
	return k.info, err
}

// Effects returns what k reads and writes. It lowers k if that is yet to be done.
func (k *Kernel) Effects() (*analysis.Effects, error) {
	if err := k.prepare(); err != nil {
		return nil, err
	}
	return k.effects(), nil
}
