// Package token defines the tokens of OpenCL C and splits text into them.
//
// A token is twelve bytes and holds no pointer: its spelling is interned in a Table. These are C's
// preprocessing tokens, so a keyword is an Ident, and a Number is whatever looks like one.
package token

import "github.com/clove-cl/clove/internal/source"

// Token is one token.
type Token struct {
	Kind  Kind
	Flags Flags
	Pos   source.Pos // for a token of a macro's body, where the outermost macro was used
	Sym   Sym        // the spelling, for the kinds from Ident to Invalid; otherwise 0
}

// Flags say how a token came to be where it is.
type Flags uint8

// The flags.
const (
	Space     Flags = 1 << iota // white space comes before it
	LineStart                   // it is the first of its line
	Expanded                    // it comes from a macro's body
	NoExpand                    // it names a macro inside that macro's own expansion
	Digraph                     // it is spelt with a digraph
)

// Kind is a kind of token.
type Kind uint8

// The kinds.
const (
	EOF Kind = iota

	Ident   // keywords too
	Number  // digits, letters, dots and signed exponents
	Char    // with its quotes, escapes and any L
	String  // likewise; adjacent strings are not joined
	Invalid // a stray character, or an unclosed quote and the rest of its line

	Pragma    // #pragma or _Pragma; the pragma's tokens follow
	PragmaEnd // ends them

	LParen    // (
	RParen    // )
	LBrack    // [
	RBrack    // ]
	LBrace    // {
	RBrace    // }
	Comma     // ,
	Semicolon // ;
	Colon     // :
	Question  // ?
	Dot       // .
	Arrow     // ->
	Ellipsis  // ...
	Inc       // ++
	Dec       // --
	Not       // !
	Tilde     // ~

	Add // +
	Sub // -
	Mul // *
	Div // /
	Rem // %
	And // &
	Or  // |
	Xor // ^
	Shl // <<
	Shr // >>

	AddAssign // += and the rest, in the order of Add to Shr
	SubAssign
	MulAssign
	DivAssign
	RemAssign
	AndAssign
	OrAssign
	XorAssign
	ShlAssign
	ShrAssign
	Assign // =

	Eq     // ==
	Ne     // !=
	Lt     // <
	Gt     // >
	Le     // <=
	Ge     // >=
	AndAnd // &&
	OrOr   // ||

	Hash     // #
	HashHash // ##

	NumKinds
)

var spellings = [NumKinds]string{
	EOF: "end of file", Ident: "identifier", Number: "number", Char: "character constant",
	String: "string literal", Invalid: "invalid token", Pragma: "#pragma", PragmaEnd: "end of pragma",
	LParen: "(", RParen: ")", LBrack: "[", RBrack: "]", LBrace: "{", RBrace: "}",
	Comma: ",", Semicolon: ";", Colon: ":", Question: "?", Dot: ".", Arrow: "->", Ellipsis: "...",
	Inc: "++", Dec: "--", Not: "!", Tilde: "~",
	Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%", And: "&", Or: "|", Xor: "^", Shl: "<<", Shr: ">>",
	AddAssign: "+=", SubAssign: "-=", MulAssign: "*=", DivAssign: "/=", RemAssign: "%=",
	AndAssign: "&=", OrAssign: "|=", XorAssign: "^=", ShlAssign: "<<=", ShrAssign: ">>=", Assign: "=",
	Eq: "==", Ne: "!=", Lt: "<", Gt: ">", Le: "<=", Ge: ">=", AndAnd: "&&", OrOr: "||",
	Hash: "#", HashHash: "##",
}

var digraphs = [NumKinds]string{LBrack: "<:", RBrack: ":>", LBrace: "<%", RBrace: "%>", Hash: "%:", HashHash: "%:%:"}

var precedences = [NumKinds]uint8{
	OrOr: 1, AndAnd: 2, Or: 3, Xor: 4, And: 5, Eq: 6, Ne: 6, Lt: 7, Gt: 7, Le: 7, Ge: 7,
	Shl: 8, Shr: 8, Add: 9, Sub: 9, Mul: 10, Div: 10, Rem: 10,
}

// String returns a punctuator's spelling, or the name of any other kind.
func (k Kind) String() string { return spellings[k] }

// Precedence returns how tightly a binary operator binds, from 1 for || to 10 for *,
// and 0 for any other kind.
func (k Kind) Precedence() int { return int(precedences[k]) }

// IsAssign reports whether k is = or a compound assignment.
func (k Kind) IsAssign() bool { return AddAssign <= k && k <= Assign }

// Operator returns the binary operator of a compound assignment.
func (k Kind) Operator() Kind { return k - AddAssign + Add }
