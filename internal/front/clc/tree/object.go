package tree

import (
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Unit is a translation unit.
type Unit struct {
	Objects []*Object // its functions and program-scope variables
}

// Class says what an object is.
type Class uint8

// The classes.
const (
	Auto   Class = iota // a private variable, a parameter or a temporary
	Static              // a variable in the global, constant or local space, or a string
	Function
	Typedef
	Enumerator
)

// Object is something that a name can stand for.
type Object struct {
	Name  string
	Pos   source.Pos
	Class Class
	Type  types.Type
	Unit  *Unit // nil in the built-in library

	External bool // other units may refer to it
	Defined  bool

	Addressed bool // a pointer to it is made
	Indexed   bool // it is a vector whose lanes are chosen at run time
	Written   bool // after its initialisation
	Transient bool // a Temp that holds a value, which the source cannot assign

	Index int   // of an Auto among those of its function
	Align int   // of a variable
	Value *Expr // of an enumerator, or a variable that is sure to hold this constant or address
	// Init is nil for an Auto with no initialiser. Otherwise what its items leave out is zero.
	Init []Item
	// Data is the first bytes of a Static, or of an Auto aggregate whose Init is all constants.
	Data   []byte
	Relocs []Reloc

	*Body // of a function, or a Block
}

// Assembly is the name of the function, which nothing defines, that an asm statement calls.
const Assembly = ".asm"

// IsMissing reports whether o is a function or a Static that is declared but no more.
func (o *Object) IsMissing() bool { return !o.Defined && (o.Class != Function || o.Builtin == nil) }

// Item initialises part of an object. Later items override earlier ones.
type Item struct {
	Offset, Size int
	Value        *Expr // nil for zeros
}

// Reloc is an address among the bytes of a Static.
type Reloc struct {
	Offset int
	Target *Object
	Addend int64
}

// Body is what only a function has.
type Body struct {
	Attributes
	Builtin *builtin.Overload // what it stands for, if no unit defines it

	Params    []*Object
	Stmts     []Stmt
	Uses      []Use // the first mention of each function and Static
	NumAutos  int
	NumLabels int
	AutoBytes int
}

// Use is a mention of an object.
type Use struct {
	Object *Object
	Pos    source.Pos
}

// Attributes are those of a function.
type Attributes struct {
	Kernel       bool
	Inline       bool // by the keyword, which lets each unit have a definition
	Overloadable bool
	Inlining     ir.Inlining
	RequiredSize [3]int
	SizeHint     [3]int
	TypeHint     string
	SubGroupSize int
}
