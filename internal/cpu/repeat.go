package cpu

import (
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/launch"
)

// Programs that iterate make the same few launches again and again. A kernel keeps the tasks of its
// last ones, and runs one as it stands if a launch is the same. That saves planning it, and the workers
// still have the task in their caches.
//
// Assumes: planning depends only on what a signature holds, and on the variant's best code (compared
// at each launch).

const keptTasks = 4 // a kernel's: enough for buffers that swap, in two phases

// repeats is a kernel's last launches.
type repeats struct {
	lock   sync.Mutex // held through a launch; another at the same time does without
	kept   [keptTasks]*keptTask
	oldest int
}

type keptTask struct {
	launchTask
	signature signature
}

// signature tells a launch from any other, and keeps no memory alive.
type signature struct {
	device                *Device
	owner                 any
	dims                  int
	offset, global, local [3]uint64
	indirect              bool
	args                  []argSignature
	data                  []byte // of all the arguments
}

type argSignature struct {
	bits, start, size, wholeStart, wholeSize uint64
	kind                                     ArgKind
	cushioned                                bool
}

func (a *Arg) signature() argSignature {
	return argSignature{a.Bits, launch.Address(a.Memory), uint64(len(a.Memory)), launch.Address(a.Whole), uint64(len(a.Whole)), a.Kind, a.Cushioned}
}

func (s *signature) set(d *Device, l *Launch) {
	*s = signature{d, l.Owner, l.Dims, l.Offset, l.Global, l.Local, l.Indirect, s.args[:0], s.data[:0]}
	for i := range l.Args {
		s.args, s.data = append(s.args, l.Args[i].signature()), append(s.data, l.Args[i].Data...)
	}
}

func (s *signature) matches(d *Device, l *Launch) bool {
	data := s.data
	for i := range s.args {
		a := &l.Args[i]
		if s.args[i] != a.signature() || !slices.Equal(data[:min(len(a.Data), len(data))], a.Data) {
			return false
		}
		data = data[len(a.Data):]
	}
	sameRange := s.dims == l.Dims && s.global == l.Global && s.local == l.Local && s.offset == l.Offset
	return sameRange && s.device == d && s.indirect == l.Indirect && s.owner == l.Owner
}

// taskFor returns the task of an equal launch, or else one to plan anew.
func (r *repeats) taskFor(d *Device, l *Launch) *launchTask {
	for _, t := range r.kept {
		if t != nil && t.signature.matches(d, l) {
			return &t.launchTask
		}
	}
	if r.oldest = (r.oldest + 1) % keptTasks; r.kept[r.oldest] == nil {
		r.kept[r.oldest] = new(keptTask)
	}
	t := r.kept[r.oldest]
	t.signature.set(d, l)
	t.repeatable = false
	return &t.launchTask
}

// repeat runs a task again, unless the autotuner may have a use for the launch.
func (j *job) repeat(d *Device, t *launchTask) (ran bool, err error) {
	v, items := t.variant, volume(t.grid.box)
	estimate := v.cost.of(items)
	if estimate >= minTimedLaunch || v.best.Load() != t.code {
		return false, nil
	}
	checkHandlers()
	// Reading the clock would be much of a tiny launch's time, and without loops that hardly varies.
	const timedEvery = 16
	if t.stop == nil && estimate < minRoundTime {
		if t.untimed = (t.untimed + 1) % timedEvery; t.untimed != 0 {
			return true, t.run(&j.thread, 0, t.grid.cells())
		}
	}
	spent, err := j.doChained(d, t, t.grid.cells(), estimate)
	if err == nil {
		v.cost.update(spent, items)
	}
	return true, err
}
