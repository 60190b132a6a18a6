package cl

import (
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/hook"
)

func init() {
	hook.Refuse = func(queue any, err error, outputs []any) any {
		list := new(argList)
		list.guessUses(outputs)
		return queue.(*Queue).submit(command{kind: CommandKernel, launch: list, err: worded{err}}, nil)
	}
	hook.Unusable = func(queue, buffer any) error {
		s, _ := buffer.(anyBuffer).untyped()
		if s.err != nil {
			return s.err
		}
		err := s.mem.holdFor(queue.(*Queue))
		if err == nil {
			s.mem.res.release()
		}
		return err
	}
}

// worded is an error that already names its command.
type worded struct{ error }

// judged is a launch's verdict, and the driver's object for its record.
type judged struct {
	*hook.Verdict
	mem driver.Mem
}

// record makes that object. The built-in device writes in place, so that the launch is one command, which can be stopped.
func (l *argList) record(q *Queue, v *hook.Verdict) (driver.Mem, error) {
	flags := ReadWrite | CopyHostPtr
	if q.guarded {
		flags = ReadWrite | UseHostPtr
	}
	mem, err := q.context.drv.CreateBuffer(uint64(flags), uint64(len(v.Record)), v.Record)
	if err == nil {
		l.judged, l.subBuffers = judged{v, mem}, append(l.subBuffers, mem)
	}
	return mem, err
}

// recordSteps brings the record to the host.
func (l *argList) recordSteps() []step {
	if l.judged.Verdict == nil || l.kernel.queue.guarded {
		return nil
	}
	return []step{func(q driver.Queue, s driver.Sync) (driver.Event, error) {
		return q.ReadBuffer(s, l.judged.mem, 0, l.judged.Record)
	}}
}

// isJudged reports whether a command may fail though the driver sees nothing wrong.
func (e *Event) isJudged() bool { return e.launch != nil && e.launch.judged.Verdict != nil }

// judge returns the error of a launch that the driver has ended with err.
func (e *Event) judge(err error) error {
	verdict := e.launch.judged.Judge(err)
	if verdict != nil && err == nil && e.queue.guarded {
		cpu.CountFailure()
	}
	return verdict
}
