package cpu

import (
	"errors"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/launch"
)

// Recorded keeps the plan of a launch that is made again and again, however many others its kernel
// has meanwhile. It runs one at a time.
//
// Assumes: it is always given the same launch (the caller's word), whose kernel's Info has succeeded and
// whose range is not empty.
type Recorded struct {
	task launchTask
}

// Run is Device.Run.
func (r *Recorded) Run(d *Device, k *Kernel, l *Launch) error {
	if k.program.checks&check.Races != 0 {
		return d.Run(k, l)
	}
	if !floatmode.IsDefault() {
		defer floatmode.Reset().Restore()
	}
	j := newJob()
	defer j.free()
	j.launch = &r.task
	err := j.runLaunch(d, k, l)
	countLaunches(1, err)
	if fault, ok := errors.AsType[*launch.Fault](err); ok {
		fault.Kernel = k.name
	}
	return err
}
