// Package opt is the optimiser. This file declares the passes that are not written yet.
package opt

import "github.com/clove-cl/clove/internal/ir"

// Hints gives the signed bounds of an integer query, parameter or load, if the caller knows any. It may be nil.
type Hints func(v *ir.Value) (lo, hi int64, ok bool)

// Range is what holds of every lane of an integer.
type Range struct {
	Lo, Hi      int64
	ULo, UHi    uint64
	Zeros, Ones uint64
}

// Ranges is the result of Analyze.
type Ranges struct{}

func Analyze(*ir.Func, *ir.DomTree, Hints) *Ranges { panic("opt: not written yet") }
func (*Ranges) Of(*ir.Value) Range                 { panic("opt: not written yet") }
func (*Ranges) At(*ir.Value, *ir.Block) Range      { panic("opt: not written yet") }

func Inline(*ir.Module) error                                { panic("opt: not written yet") }
func Scalarize(m *ir.Module, keepLanes int)                  { panic("opt: not written yet") }
func Simplify(*ir.Func, Hints)                               { panic("opt: not written yet") }
func Unroll(*ir.Func, Hints) bool                            { panic("opt: not written yet") }
func NarrowLoops(*ir.Func, Hints) bool                       { panic("opt: not written yet") }
func ExpandDivisions(*ir.Func, Hints) bool                   { panic("opt: not written yet") }
func SplitAllocas(*ir.Func) bool                             { panic("opt: not written yet") }
func InferSpaces(*ir.Func) bool                              { panic("opt: not written yet") }
func ExpandMemory(*ir.Func) bool                             { panic("opt: not written yet") }
func RemoveDeadStores(*ir.Func) bool                         { panic("opt: not written yet") }
func IfConvert(*ir.Func) bool                                { panic("opt: not written yet") }
func MakeReducible(*ir.Func) bool                            { panic("opt: not written yet") }
func RotateLoops(*ir.Func) bool                              { panic("opt: not written yet") }
func Hoist(*ir.Func) bool                                    { panic("opt: not written yet") }
func ReduceStrength(*ir.Func) bool                           { panic("opt: not written yet") }
func Sink(*ir.Func) bool                                     { panic("opt: not written yet") }
func CanonicalizeLoops(*ir.Func) (*ir.DomTree, *ir.LoopNest) { panic("opt: not written yet") }
func CloseLoops(*ir.Func, *ir.DomTree, *ir.LoopNest)         { panic("opt: not written yet") }
