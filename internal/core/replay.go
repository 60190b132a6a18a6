package core

// A command buffer is planned as it first runs: launches are fused by the rules of chain.go, and
// each of the others keeps its own plan. Later runs only follow the steps.
//
// Assumes: nothing that a plan depends on changes. The arguments were copied, and the memory objects
// are held. What the device learns of a chain's speed does change, and cpu.Chain.IsCurrent tells.

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/launch"
)

// replay is a command buffer as the work of a command.
type replay CommandBuffer

// replayPlan is how a command buffer runs.
type replayPlan struct {
	sync.Mutex // held through a run, so that those of several queues take turns
	steps      []replayStep
	done       int // of the works, by those steps
	runs       uint
	doubtful   bool // a launch was left out of a chain for its time, which may have been bad luck
}

// replayStep is one command, or a chain of launches.
type replayStep struct {
	alone work
	runs  []*kernelRun
	fused *cpu.Chain
}

func (r *replay) release() { drop((*CommandBuffer)(r)) }

func (r *replay) reach() (all [][]byte) {
	for _, w := range r.works {
		all = append(all, w.reach()...)
	}
	return all
}

func (r *replay) run(cancel *cpu.Cancel) error {
	p := &r.plan
	p.Lock()
	defer p.Unlock()
	p.runs++
	outdated := func(s replayStep) bool { return s.fused != nil && !s.fused.IsCurrent() }
	if p.doubtful && bits.OnesCount(p.runs) == 1 || slices.ContainsFunc(p.steps, outdated) {
		p.forget()
	}
	for i := 0; i < len(p.steps) || p.done < len(r.works); i++ {
		if cancel.Stopped() {
			return &launch.Fault{Kind: launch.Canceled}
		}
		if i == len(p.steps) {
			p.extend(r.works[p.done:])
		}
		if err := p.steps[i].run(cancel); err != nil {
			return err
		}
	}
	return nil
}

func (s *replayStep) run(cancel *cpu.Cancel) error {
	if s.fused != nil {
		return overwritingAll(s.runs, s.fused.Run)
	}
	return s.alone.run(cancel)
}

// extend adds the step with which the works begin.
func (p *replayPlan) extend(works []work) {
	step := p.fuse(works)
	if step.fused == nil {
		if run, ok := works[0].(*kernelRun); ok && run.recorded == nil {
			run.recorded = new(cpu.Recorded)
		}
		step.alone = works[0]
	}
	p.steps, p.done = append(p.steps, step), p.done+max(len(step.runs), 1)
}

// fuse returns the chain with which the works begin, or zero.
func (p *replayPlan) fuse(works []work) replayStep {
	var runs []*kernelRun
	for _, w := range works[:min(len(works), cpu.MaxChain)] {
		run, ok := w.(*kernelRun)
		if !ok || !run.mayFuse() {
			break
		}
		runs = append(runs, run)
	}
	if len(runs) < 2 {
		return replayStep{}
	}
	fused := fuse(runs, func(int) bool { return true })
	if p.doubtful = p.doubtful || fused.WasCutForTime(); fused.Len() < 2 {
		fused.Free()
		return replayStep{}
	}
	return replayStep{runs: runs[:fused.Len()], fused: fused}
}

func (p *replayPlan) forget() {
	for _, s := range p.steps {
		if s.fused != nil {
			s.fused.Free()
		}
	}
	p.steps, p.done, p.doubtful = nil, 0, false
}
