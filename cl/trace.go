package cl

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

// The trace is in Chrome's Trace Event Format: a process for each queue, and as many threads as it
// needs for commands that overlap. Commands are written when a wait finds them ended, and the file
// is whole after each write, since nothing tells a library that its program is about to exit.

type traceFile struct {
	began time.Time

	mu     sync.Mutex
	file   *os.File
	size   int64 // without the closing bracket
	queues int
}

type traceRecord struct {
	Name     string         `json:"name"`
	Phase    string         `json:"ph"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur"`
	Args     map[string]any `json:"args,omitempty"`
}

var openTrace = sync.OnceValues(func() (*traceFile, error) {
	path := os.Getenv("CLOVE_TRACE")
	if path == "" {
		return nil, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("CLOVE_TRACE: %w", err)
	}
	return &traceFile{began: time.Now(), file: file}, nil
})

func (f *traceFile) write(records ...traceRecord) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var text []byte
	for _, record := range records {
		line, err := json.Marshal(record)
		if err != nil {
			return err
		}
		text = append(append(text, ",\n"...), line...)
	}
	if f.size == 0 {
		text[0] = '['
	}
	if _, err := f.file.WriteAt(append(text, "\n]\n"...), f.size); err != nil {
		return fmt.Errorf("CLOVE_TRACE: %w", err)
	}
	f.size += int64(len(text))
	return nil
}

// timeline is one queue's part of the trace.
type timeline struct {
	file *traceFile
	id   int

	mu      sync.Mutex
	pending []tracedCommand
	origin  time.Duration   // the device's clock when the trace began
	lanes   []time.Duration // when each thread's last command ended
}

type tracedCommand struct {
	event  *Event
	name   string
	queued time.Time
}

// newTimeline returns nil unless there is a trace.
func newTimeline(d *Device) (*timeline, error) {
	file, err := openTrace()
	if file == nil {
		return nil, err
	}
	file.mu.Lock()
	file.queues++
	t := &timeline{file: file, id: file.queues}
	file.mu.Unlock()
	name := fmt.Sprintf("%s, queue %d", d, t.id)
	return t, file.write(traceRecord{Name: "process_name", Phase: "M", Process: t.id, Args: map[string]any{"name": name}})
}

func (t *timeline) add(e *Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pending = append(t.pending, tracedCommand{e, e.describe(), time.Now()})
}

// flush writes the oldest commands, as far as they have ended.
func (t *timeline) flush() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var records []traceRecord
	for ; len(t.pending) > 0; t.pending = t.pending[1:] {
		c := t.pending[0]
		o := c.event.result.Load()
		if p, err := c.event.Profile(); err == nil {
			records = append(records, t.place(c, p))
		} else if o == nil {
			break
		} else if o.err != nil {
			records = append(records, traceRecord{Name: c.name + " failed", Phase: "i", Process: t.id, Start: microseconds(c.queued.Sub(t.file.began))})
		}
	}
	if records != nil {
		_ = t.file.write(records...) // a full disk must not fail the traced program's commands
	}
}

func (t *timeline) place(c tracedCommand, p Profile) traceRecord {
	if t.lanes == nil {
		t.origin = p.Queued - c.queued.Sub(t.file.began)
	}
	lane := slices.IndexFunc(t.lanes, func(end time.Duration) bool { return end <= p.Started })
	if lane < 0 {
		lane, t.lanes = len(t.lanes), append(t.lanes, 0)
	}
	t.lanes[lane] = p.Ended
	return traceRecord{
		Name: c.name, Phase: "X", Process: t.id, Thread: lane + 1,
		Start: microseconds(max(0, p.Started-t.origin)), Duration: microseconds(p.Ended - p.Started),
		Args: map[string]any{"waited": (p.Started - p.Queued).String()},
	}
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
