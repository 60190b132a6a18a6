package cl

import (
	"slices"

	"github.com/clove-cl/clove/internal/driver"
)

// The built-in device gives new memory zeros by itself. On other drivers it is blank, and a fill goes
// in front of the first command that could tell. A command that overwrites all of it needs none. It
// ends the blank only once the driver has taken it, so the fill looks again when its own turn comes.

// zeroBlanks puts zeros into the blank memory that e does not replace.
func (e *Event) zeroBlanks() {
	for i := range e.uses {
		if u := &e.uses[i]; u.blank.Load() {
			whole := extents{{Hi: u.length}}
			if u.endsBlank = u.access&reads == 0 && slices.Equal(e.replaced(u), whole); !u.endsBlank {
				u.mem.zero(e.queue)
			}
		}
	}
}

func (e *Event) endBlanks() {
	for i := range e.uses {
		if u := &e.uses[i]; u.endsBlank {
			u.blank.Store(false)
		}
	}
}

// zero enqueues the fill, unless that has been done or is needless. The caller holds m and q.
func (m *memory) zero(q *Queue) {
	if !m.blank.Load() {
		return
	}
	m.zeroing.Do(func() {
		c := command{kind: CommandFillBuffer, upkeep: true, zeros: true, noEvent: true, uses: [2]use{m.use(overwrites, 0, m.length)}}
		q.submit(c, func(s driver.Sync) (driver.Event, error) {
			switch {
			case !m.blank.Swap(false):
				return q.drv.Marker(s)
			case m.isImage():
				return q.drv.FillImage(s, m.drv, [4]uint32{}, driver.Box{Size: m.pixels})
			}
			const widest = 16 // in bytes; some drivers write a pattern at a time
			return q.drv.FillBuffer(s, m.drv, make([]byte, min(widest, m.length&-m.length)), 0, uint64(m.length))
		})
	})
}
