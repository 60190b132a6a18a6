package native

// Suspend and Resume let another goroutine take a Thread off its processor for a while. They must not
// be called at once.

// MaySuspend reports whether t is in a call that Suspend can reach.
func (t *Thread) MaySuspend() bool { return canPause() && t.id.Load() != 0 }

// Suspend holds t's calls until Resume. It may miss one that is only about to begin, and so is
// to be repeated now and then.
func (t *Thread) Suspend() {
	if t.paused.Load() == 0 {
		t.pause.Lock()
		t.paused.Store(1)
	}
	if id := t.id.Load(); id != 0 && canPause() && t.parked.Load() == 0 {
		interrupt(t, id)
	}
}

// Resume ends Suspend.
func (t *Thread) Resume() {
	if t.paused.Swap(0) != 0 {
		t.pause.Unlock()
		wake(t)
	}
}

func (t *Thread) waitWhilePaused() {
	if t.paused.Load() != 0 {
		t.pause.Lock()
		defer t.pause.Unlock()
	}
}
