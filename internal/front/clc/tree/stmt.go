package tree

import "github.com/clove-cl/clove/internal/source"

// Label numbers a point in a function, from 1.
type Label int32

// Action is a kind of statement.
type Action uint8

// The statements. One that is not a jump is followed by the next in the list.
const (
	Eval    Action = iota // X
	Declare               // X, a Temp: its object's life begins
	Mark                  // To is here
	Join                  // To is here, and only earlier statements go to it
	Jump                  // to To
	Branch                // to To if X, else to Else
	Switch                // on X to one of Cases, else to Else
	Return                // X, or nothing
)

// Stmt is a statement.
type Stmt struct {
	Action   Action
	Pos      source.Pos
	To, Else Label
	Unroll   int32 // of a Mark at the head of a loop, as in ir.Block
	X        *Expr
	Cases    *Cases
}

// Cases are the cases of a switch.
type Cases struct {
	Ranges     []Range // in order, and apart
	Exhaustive bool    // it is on an enum and has no default, so its author expects one to match
}

// Range is the values from Low to High, read as signed whatever the type.
type Range struct {
	Low, High int64
	To        Label
	Pos       source.Pos
}
