package cl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/hook"
)

func (k *Kernel) launch(r *NDRange, args []any, noEvent bool) *Event {
	list := argLists.Get().(*argList)
	list.kernel, list.extent, list.origin = *k, r.extent, cpu.Here()
	c := command{kind: CommandKernel, name: k.name, after: r.after, launch: list, noEvent: noEvent, err: k.err}
	if c.err == nil {
		c.err = k.program.res.hold()
	}
	var analysed <-chan struct{}
	if c.err == nil {
		analysed = k.startAnalysis()
		list.holdsProgram, list.effects = true, k.function.knownEffects()
		if c.err = r.err; c.err == nil && r.extent.Dims == 0 {
			c.err = Range().err
		}
	}
	if c.err == nil {
		c.err = k.bind(list, args)
	}
	if c.err != nil {
		list.guessUses(args)
	} else {
		list.reachSVM()
		c.empty = slices.Contains(r.extent.Global[:r.extent.Dims], 0)
	}
	if analysed == nil {
		return k.queue.submit(c, nil)
	}
	list.analysis = &Event{queue: k.queue}
	e := k.queue.submit(c, nil)
	go e.awaitAnalysis(analysed)
	return e
}

func (k *Kernel) bind(list *argList, args []any) error {
	params := k.function.params
	if len(args) != len(params) {
		var declared []string
		for i := range params {
			declared = append(declared, strings.TrimSpace(params[i].declaration()+" "+params[i].Name))
		}
		return driver.Errorf(driver.InvalidKernelArgs, "got %d arguments for the %d parameters (%s)", len(args), len(params), strings.Join(declared, ", "))
	}
	for i, arg := range args {
		if err := list.add(k.queue, &params[i], arg); err != nil {
			return &ArgError{Kernel: k.name, Index: i, Name: params[i].Name, Err: err}
		}
	}
	return list.checkOverlaps()
}

// hold notes the use of some memory by the newest argument.
func (l *argList) hold(q *Queue, u use) error {
	if err := u.mem.holdFor(q); err != nil {
		return err
	}
	i := len(l.args) - 1
	u.access, u.param, u.holds = l.effects.through(i, &l.kernel.function.params[i], u.mem), int32(i), true
	l.uses = append(l.uses, u)
	return nil
}

// reachSVM adds all shared virtual memory to the uses of a kernel that may follow pointers into it.
func (l *argList) reachSVM() {
	access := l.effects.indirect()
	if access == 0 || !slices.ContainsFunc(l.uses, func(u use) bool { return u.mem.svm != nil }) {
		return
	}
	for _, m := range l.kernel.queue.context.sharedMemory() {
		if u := m.use(access, 0, m.length); m.res.hold() == nil {
			u.holds = true
			l.uses = append(l.uses, u)
		}
	}
}

// guessUses gives a launch that is wrong the uses that it was meant to have. Its buffers and images
// go with the parameters for such, if they are as many. Otherwise it may have written any of them.
func (l *argList) guessUses(args []any) {
	for _, u := range l.uses {
		u.mem.res.release()
	}
	clear(l.uses)
	l.uses = l.uses[:0]
	var given []use
	for _, arg := range args {
		switch v := arg.(type) {
		case nil, *hook.Verdict:
			given = append(given, use{})
		case anyBuffer:
			s, _ := v.untyped()
			given = append(given, s.use(writes))
		case *Image:
			given = append(given, v.use(writes))
		}
	}
	var places []int
	f := l.kernel.function
	for i := 0; f != nil && i < len(f.params); i++ {
		if p := &f.params[i]; p.pointer && p.Space != SpaceLocal || p.elem.Kind.IsImage() {
			places = append(places, i)
		}
	}
	for n, u := range given {
		if u.mem != nil && len(places) == len(given) {
			u.access, u.param = f.knownEffects().through(places[n], &f.params[places[n]], u.mem), int32(places[n])
		}
		l.uses = append(l.uses, u)
	}
}

func (l *argList) enqueue(s driver.Sync) (driver.Event, error) {
	defer l.releaseObjects()
	switch q := l.kernel.queue.drv; {
	case l.play != nil:
		return l.play(s)
	case slices.Contains(l.extent.Global[:l.extent.Dims], 0):
		return q.Marker(s)
	default:
		return l.issue(q, s)
	}
}

func (l *argList) issue(q driver.Queue, s driver.Sync) (driver.Event, error) {
	if last := l.recordSteps(); l.staged != nil || last != nil {
		return inTurn(q, append(l.stagedSteps(), last...))(s)
	}
	return l.issueKernel(q, s)
}

func (l *argList) issueKernel(q driver.Queue, s driver.Sync) (driver.Event, error) {
	k := &l.kernel
	if own, ok := q.(*core.Queue); ok {
		e, err := own.LaunchFrom(l.origin, s, k.function.drv, l.extent, l.args)
		return e, k.explain(l.extent, err)
	}
	e, err := q.Launch(s, k.function.drv, l.extent, l.args)
	return e, k.explain(l.extent, err)
}

// explain adds what a driver's bare code for a bad work-group leaves out.
func (k *Kernel) explain(r driver.Range, err error) error {
	if err == nil {
		return nil
	} else if code := driver.CodeOf(err); code != driver.InvalidWorkGroupSize && code != driver.InvalidWorkItemSize {
		return err
	}
	ask := k.groupInfo()
	rule := fmt.Sprintf("groups must divide the range and have at most %d work-items", ask.int(driver.KernelWorkGroupSize))
	if required := ask.sizes(driver.KernelCompileWorkGroupSize); required[0] != 0 {
		rule = fmt.Sprintf("the kernel requires groups of %v that divide the range", required)
	}
	return fmt.Errorf("range %v in groups of %v: %s: %w", slices.Clone(r.Global[:r.Dims]), slices.Clone(r.Local[:r.Dims]), rule, err)
}
