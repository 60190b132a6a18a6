package cl

// DriverBytes returns how much of the drivers' memory has not been freed.
func DriverBytes() int64 {
	pressure.Lock()
	defer pressure.Unlock()
	return pressure.live
}

// Freed returns functions that tell whether q and its context have been freed, and keep neither alive.
func Freed(q *Queue) (freed []func() bool) {
	for _, r := range []*resource{q.res.resource, q.context.res.resource} {
		freed = append(freed, func() bool { return r.state.Load() == closed })
	}
	return freed
}
