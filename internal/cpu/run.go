package cpu

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Launch is one run of a kernel, which the caller has validated.
type Launch struct {
	Dims int
	// Dimensions past Dims are ignored. Local need not divide Global; if Local[0] is 0, Run chooses.
	Offset, Global, Local [3]uint64
	Args                  []Arg        // one for each parameter
	Indirect              bool         // the kernel may follow pointers to memory that is no argument
	Around                Surroundings // or nil, if there is nothing
	Output                io.Writer    // gets all that the kernel prints in one Write
	Cancel                *Cancel      // or nil
	Origin                Origin       // for profiles; zero for the goroutine that runs it
	Owner                 any          // the kernel sees nothing that another owner's left in local or private memory
}

// ArgKind says which fields of an Arg count.
type ArgKind uint8

// The kinds of argument.
const (
	Scalar  ArgKind = iota // Bits, zero-extended
	Sampler                // Bits
	Local                  // Bits is the size in bytes
	Buffer                 // Memory, which is nil for null; from a pointer into an allocation, the rest of that
	Pointer                // Bits is an address of unknown extent
	Value                  // Data is a struct or a vector
	Image                  // Data is a launch.Image, and Memory its texels
)

// Arg is an argument.
type Arg struct {
	Kind   ArgKind
	Bits   uint64
	Data   []byte
	Memory []byte
	Whole  []byte // of a Buffer that may also reach the memory around it: all of that
	// Cushioned tells of a Buffer that is in memory from AllocCushioned.
	Cushioned bool
}

// Run runs k to its end. The error is a *launch.Fault or a *check.Report, or wraps ErrNoMemory or ErrCompile.
func (d *Device) Run(k *Kernel, l *Launch) error { return d.run(k, l, nil) }

// run keeps the launch's plan in kept or, if that is nil, among the kernel's last few.
func (d *Device) run(k *Kernel, l *Launch, kept *launchTask) error {
	if err := k.prepare(); err != nil {
		return err
	}
	if slices.Contains(l.Global[:l.Dims], 0) {
		return nil
	}
	if !floatmode.IsDefault() { // planning a launch must not trap
		defer floatmode.Reset().Restore()
	}
	if k.program.checks&check.Races != 0 {
		d, kept = d.Sub(0, 1), nil
	}
	j := newJob()
	if kept != nil {
		j.launch = kept
	} else if k.repeats.lock.TryLock() {
		defer k.repeats.lock.Unlock()
		j.launch = k.repeats.taskFor(d, l)
	}
	err := j.runLaunch(d, k, l)
	j.free()
	countLaunches(1, err)
	runtime.KeepAlive(l)
	if fault, ok := errors.AsType[*launch.Fault](err); ok {
		fault.Kernel = k.name
	}
	return err
}

// launchTask is a box of work-items that one variant runs. Its units are the cells of the grid.
type launchTask struct {
	block        launch.Block
	words        []uint64
	values       []byte      // copies of the arguments that are passed by address
	spec         launch.Spec // all that is true of this box
	variant      *variant
	code         *code
	trial        *trial // or nil
	grid         grid
	scratchBytes int
	owner        any
	stop         *atomic.Bool // or nil
	copies       copies
	checks       checks
	repeatable   bool // it is the whole launch, and needs nothing before or after it: see repeat.go
	untimed      int  // repeats since the last that was timed
}

// forget drops the references to what the caller owns.
func (t *launchTask) forget() {
	clear(t.spec.Args)
	clear(t.checks.Args)
	if t.trial = nil; !t.repeatable {
		t.variant, t.code = nil, nil
	}
}

// isBrief reports whether a launch had better run to its end: a call that can be stopped costs a
// system call more.
func (k *Kernel) isBrief(l *Launch) bool {
	const maxOperations = 1 << 28 // some milliseconds
	return k.straight != nil && k.only == nil && l.items()*float64(k.size) <= maxOperations
}

func (j *job) runLaunch(d *Device, k *Kernel, l *Launch) error {
	var stop *atomic.Bool
	if !k.isBrief(l) {
		stop = &j.stop
		l.Cancel.attach(j)
		defer l.Cancel.attach(nil)
	}
	if l.Cancel.Stopped() {
		return &launch.Fault{Kind: launch.Canceled}
	}
	t := j.launch
	j.thread.origin = l.Origin.orHere()
	if t.repeatable && t.stop == stop {
		if ran, err := j.repeat(d, t); ran {
			return err
		}
	}
	defer t.forget()
	t.stop, t.owner, t.repeatable = stop, l.Owner, false
	t.setRange(d, k, l)
	t.setArgs(k, l.Args)
	t.describe(k, l)
	if !k.info.Prints {
		return j.runBoxes(d, k, l)
	}
	p, err := takePrinter()
	if err != nil {
		return err
	}
	defer p.finish(l.Output)
	t.block.Print = address(&p.records[0])
	return j.runBoxes(d, k, l)
}

func (t *launchTask) setRange(d *Device, k *Kernel, l *Launch) {
	ones := [3]uint64{1, 1, 1}
	b := &t.block
	*b = launch.Block{Dims: uint64(l.Dims), Global: ones, Local: ones}
	copy(b.Offset[:], l.Offset[:l.Dims])
	copy(b.Global[:], l.Global[:l.Dims])
	if l.Local[0] != 0 {
		copy(b.Local[:], l.Local[:l.Dims])
	} else if k.info.NeedsGroups || k.info.SeesGroups {
		b.Local = d.LocalSize(k, b.Global)
	}
	for i := range b.Groups {
		b.Groups[i] = ceilDiv(b.Global[i], b.Local[i])
	}
}

// setArgs fills in the words of all but the local arguments.
func (t *launchTask) setArgs(k *Kernel, args []Arg) {
	room := 0
	for i := range args {
		room += padded(len(args[i].Data))
	}
	if room > len(t.values) {
		t.values = launch.AlignedBytes(room, MemAlign)
	}
	words := len(args) + check.ExtentParams + 2*len(k.objects)
	t.words = slices.Grow(t.words[:0], words)[:words]
	if k.program.checks != 0 {
		t.setExtents(k, args)
	}
	t.block.Args = address(&t.words[0])
	free := t.values
	for i := range args {
		switch a := &args[i]; a.Kind {
		case Buffer:
			t.words[i] = launch.Address(a.Memory)
		case Value, Image:
			t.words[i] = launch.Address(free)
			free = free[padded(copy(free, a.Data)):]
		default:
			t.words[i] = a.Bits
		}
	}
}

// runBoxes runs the range. A variant that needs its groups knows their size, so where the last
// groups of a dimension are smaller they are a box of their own: at most eight in all.
func (j *job) runBoxes(d *Device, k *Kernel, l *Launch) error {
	t := j.launch
	if !k.info.NeedsGroups {
		return j.runBox(d, k, l, launch.Slice{End: t.block.Global})
	}
	for corner := range corners {
		if box, ok := t.enterBox(corner); ok {
			if err := j.runBox(d, k, l, box); err != nil {
				return err
			}
		}
	}
	return nil
}

// corners numbers the boxes, with a bit for each dimension in which one holds the last groups.
const corners = 8

// enterBox sets the size of a box's groups in t.spec, and reports whether it has any.
func (t *launchTask) enterBox(corner int) (box launch.Slice, ok bool) {
	for i, size := range t.block.Global {
		whole := size - size%t.block.Local[i]
		if box.End[i], t.spec.Group[i] = whole, t.block.Local[i]; corner>>i&1 != 0 {
			box.Begin[i], box.End[i], t.spec.Group[i] = whole, size, size-whole
		}
		if box.Begin[i] == box.End[i] {
			return box, false
		}
	}
	return box, true
}

func (j *job) runBox(d *Device, k *Kernel, l *Launch, box launch.Slice) (err error) {
	t := j.launch
	t.checks.Box = box
	err = l.Cancel.aside(func() (err error) {
		t.variant, err = k.variantFor(&t.spec, l.Args, &t.checks.Launch)
		return err
	})
	if err != nil {
		return err
	}
	v, items := t.variant, volume(box)
	estimate := v.cost.of(items)
	if t.trial = k.startTrial(v, estimate, &t.checks.Launch); t.trial != nil {
		defer func() { v.endTrial(err == nil) }()
	}
	t.code = v.best.Load()
	t.layOut(t.trial.planWith(t.code.Plan), l.Args, box)
	if d.target != nil {
		checkHandlers()
	}
	tested := v.layout != nil && v.layout.Tests != nil
	if tested {
		defer func() { err = t.checks.end(l, err) }()
		if err := t.startChecks(k, l, v.layout); err != nil {
			return err
		}
	}
	t.copies.start(k, &t.spec, l.Args)
	defer t.copies.free()
	var spent time.Duration
	switch cells := t.grid.cells(); {
	case !t.code.Waits && t.copies.reductions == nil:
		isPlain := d.target != nil && !tested && !k.info.Prints
		t.repeatable = isPlain && t.trial == nil && box == launch.Slice{End: t.block.Global}
		spent, err = j.doChained(d, t, cells, estimate)
	case !t.code.Waits:
		spent, err = j.do(d, t, cells, estimate)
	case k.info.NeedsGroups: // any few neighbours may be waiting to meet
		spent, err = j.doInOrder(d, t, cells, 1)
	default:
		spent, err = j.doInOrder(d, t, cells, max(cells/uint64(len(d.workers)*chunksPerSeat), 1))
	}
	if err != nil {
		return err
	}
	v.cost.update(spent, items)
	v.autotuner.earn(spent, len(d.workers))
	return j.mergeCopies(d, k, spent)
}

// layOut places the local arguments in scratch memory, and cuts the box into cells.
func (t *launchTask) layOut(plan launch.Plan, args []Arg, box launch.Slice) {
	t.scratchBytes = padded(plan.ScratchBytes)
	gap := 0
	if l := t.variant.layout; l != nil && l.Searches {
		gap = 1 // so that a pointer to one's end is not the next one's start
	}
	for i := range args {
		if a := &args[i]; a.Kind == Local {
			t.words[i] = uint64(t.scratchBytes)
			t.scratchBytes += padded(int(a.Bits) + gap)
		}
	}
	t.block.ScratchBytes = uint64(t.scratchBytes)
	cell := plan.Grain
	for i, group := range t.spec.Group {
		if cell[i] = max(cell[i], 1); group > 1 {
			cell[i] = ceilDiv(cell[i], group) * group
		}
	}
	t.grid = newGrid(box, cell, plan.Along)
}

func (t *launchTask) run(on *thread, first, end uint64) error {
	block, err := t.blockFor(on)
	if err != nil {
		return err
	}
	on.serve(t.owner)
	scratch, err := on.scratchOf(t.scratchBytes)
	if err != nil {
		return err
	}
	run := func(c *code, first, end uint64) (err error) {
		for first < end && err == nil {
			first = t.grid.next(&on.slice, first, end)
			err = c.run(on, block, scratch, t.stop)
		}
		return err
	}
	if t.trial != nil {
		return t.trial.run(t, first, end, run)
	}
	return run(t.code, first, end)
}

// lastCheck is when a launch last saw that the host had not displaced the fault handler.
var lastCheck atomic.Int64

// checkHandlers spares launches in quick succession a system call that would be a third of their time.
func checkHandlers() {
	if t := Now(); t-time.Duration(lastCheck.Load()) > 10*time.Microsecond {
		lastCheck.Store(int64(t))
		native.CheckHandlers()
	}
}

// address is for what lies on the heap, and that the job keeps alive.
func address[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// padded is the room that an argument takes, among the values or in scratch memory.
func padded(size int) int {
	const align = max(MemAlign, launch.ScratchAlign)
	return (size + align - 1) &^ (align - 1)
}
