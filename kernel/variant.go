package kernel

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/ir"
	language "github.com/clove-cl/clove/internal/program"
)

// buildOptions are those of every translated kernel, on every device.
const buildOptions = "-w -cl-fp32-correctly-rounded-divide-sqrt"

// mode is what a panic does.
type mode int

const (
	// trapping stops the launch. Nothing is cheaper in vector code, since no lane ever leaves early, but it
	// takes a replay to learn which call was the first to panic.
	trapping  mode = iota
	recording      // the call notes its panic and ends, and the others go on
	replaying      // likewise, and no slice is written
	unchecked      // the host has proved that there will be none
)

// maxVariants bounds how many sets of proofs a kernel is compiled for. Later ones keep all their checks.
const maxVariants = 16

// text returns the kernel's whole source.
func (p *program) text(m mode, padded bool, proofs []byte) string {
	var text strings.Builder
	define := func(name string, on bool) { fmt.Fprintf(&text, "#define %s %d\n", name, map[bool]int{true: 1}[on]) }
	define("TRAP", m == trapping)
	define("PROVED", m == unchecked)
	define("LIVE", m != replaying)
	define("PADDED", padded)
	for i, holds := range proofs {
		define(fmt.Sprint("P", i), holds == '1')
	}
	return text.String() + abi.Prelude + p.source
}

func (p *program) options() string {
	if p.Generic {
		return buildOptions + " -cl-std=CL2.0"
	}
	return buildOptions
}

// variants is a kernel as compiled for the built-in device.
type variants struct {
	all  atomic.Pointer[[]variant] // replaced, never changed
	lock sync.Mutex
}

type variant struct {
	mode   mode
	proofs string
	code   *cpu.Kernel
}

func (v *variants) find(m mode, proofs []byte) (code *cpu.Kernel, all []variant) {
	if list := v.all.Load(); list != nil {
		all = *list
	}
	for i := range all {
		if all[i].mode == m && all[i].proofs == string(proofs) {
			return all[i].code, all
		}
	}
	return nil, all
}

// compiled goes straight to the device, since a queue's buffers and events cost more than a small launch.
func (p *program) compiled(m mode, proofs []byte) (*cpu.Kernel, error) {
	code, all := p.builtin.find(m, proofs)
	if code != nil {
		return code, nil
	}
	if len(all) >= maxVariants && m != unchecked {
		for i := range proofs {
			proofs[i] = '0'
		}
	}
	p.builtin.lock.Lock()
	defer p.builtin.lock.Unlock()
	if code, all = p.builtin.find(m, proofs); code != nil {
		return code, nil
	}
	linked, err := link(p.text(m, false, proofs), p.options())
	if err != nil {
		return nil, fmt.Errorf("kernel %s does not compile: %w", p.Name, err)
	}
	code = p.chooser.device.NewProgram(0).Kernel(p.Entry, func() (*ir.Module, error) { return linked.Lower(linked.Kernel(p.Entry)), nil })
	p.builtin.all.Store(new(append(slices.Clip(all), variant{m, string(proofs), code})))
	return code, nil
}

func link(source, options string) (*language.Program, error) {
	parsed, err := language.ParseOptions(options)
	if err != nil {
		return nil, err
	}
	return clc.Build(language.Input{Source: source, Options: parsed})
}
