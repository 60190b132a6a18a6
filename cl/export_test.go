package cl

import "time"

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

// FreeDropped frees the heavy objects that earlier tests have dropped.
var FreeDropped = freeDropped

// SetCloseTime and SetAnalysisWait return a function that undoes them.
func SetCloseTime(d time.Duration) func()    { return set(&closeTime, d) }
func SetAnalysisWait(d time.Duration) func() { return set(&analysisWait, d) }

func set(variable *time.Duration, d time.Duration) func() {
	old := *variable
	*variable = d
	return func() { *variable = old }
}
