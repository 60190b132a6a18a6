package cpu

// Recorded keeps the plan of a launch that is made again and again, however many others its kernel
// has meanwhile. It runs one at a time.
//
// Assumes: it is always given the same launch (the caller's word).
type Recorded struct {
	task launchTask
}

// Run is Device.Run.
func (r *Recorded) Run(d *Device, k *Kernel, l *Launch) error { return d.run(k, l, &r.task) }
