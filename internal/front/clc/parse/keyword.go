package parse

import (
	"github.com/clove-cl/clove/internal/front/clc/token"
)

type keyword uint8

// The keywords. Those up to lastSpecifier may start a declaration.
const (
	notKeyword keyword = iota

	kwVoid
	kwBool
	kwChar
	kwShort
	kwInt
	kwLong
	kwInt128
	kwHalf
	kwFloat
	kwDouble
	kwSigned
	kwUnsigned
	kwStruct
	kwUnion
	kwEnum
	kwTypeof

	kwConst
	kwVolatile
	kwRestrict
	kwPrivate
	kwGlobal
	kwConstant
	kwLocal
	kwGeneric
	kwReadOnly
	kwWriteOnly
	kwReadWrite

	kwTypedef
	kwExtern
	kwStatic
	kwAuto
	kwInline
	kwKernel
	kwAlignas
	kwAttribute

	kwIf
	kwElse
	kwWhile
	kwDo
	kwFor
	kwSwitch
	kwCase
	kwDefault
	kwBreak
	kwContinue
	kwGoto
	kwReturn
	kwStaticAssert
	kwAsm

	kwSizeof
	kwAlignof
	kwVecStep
	kwExtension
	kwSelection
	kwChoose
	kwOffsetof
	kwAsType
	kwBitCast
	kwConvertVector
	kwTypesCompatible

	lastSpecifier = kwAttribute
)

// keywords is indexed by token.Sym.
var keywords = [...]struct {
	name string
	keyword
}{
	{}, {"void", kwVoid}, {"_Bool", kwBool}, {"char", kwChar}, {"short", kwShort}, {"int", kwInt}, {"long", kwLong},
	{"__int128", kwInt128}, {"half", kwHalf}, {"float", kwFloat}, {"double", kwDouble},
	{"signed", kwSigned}, {"__signed", kwSigned}, {"__signed__", kwSigned}, {"unsigned", kwUnsigned},
	{"struct", kwStruct}, {"union", kwUnion}, {"enum", kwEnum},
	{"typeof", kwTypeof}, {"__typeof", kwTypeof}, {"__typeof__", kwTypeof},
	{"const", kwConst}, {"__const", kwConst}, {"__const__", kwConst},
	{"volatile", kwVolatile}, {"__volatile", kwVolatile}, {"__volatile__", kwVolatile},
	{"restrict", kwRestrict}, {"__restrict", kwRestrict}, {"__restrict__", kwRestrict},
	{"private", kwPrivate}, {"__private", kwPrivate}, {"global", kwGlobal}, {"__global", kwGlobal},
	{"constant", kwConstant}, {"__constant", kwConstant}, {"local", kwLocal}, {"__local", kwLocal},
	{"generic", kwGeneric}, {"__generic", kwGeneric},
	{"read_only", kwReadOnly}, {"__read_only", kwReadOnly}, {"write_only", kwWriteOnly}, {"__write_only", kwWriteOnly},
	{"read_write", kwReadWrite}, {"__read_write", kwReadWrite},
	{"typedef", kwTypedef}, {"extern", kwExtern}, {"static", kwStatic}, {"auto", kwAuto}, {"register", kwAuto},
	{"inline", kwInline}, {"__inline", kwInline}, {"__inline__", kwInline}, {"_Noreturn", kwInline},
	{"kernel", kwKernel}, {"__kernel", kwKernel}, {"_Alignas", kwAlignas},
	{"__attribute__", kwAttribute}, {"__attribute", kwAttribute},
	{"if", kwIf}, {"else", kwElse}, {"while", kwWhile}, {"do", kwDo}, {"for", kwFor},
	{"switch", kwSwitch}, {"case", kwCase}, {"default", kwDefault},
	{"break", kwBreak}, {"continue", kwContinue}, {"goto", kwGoto}, {"return", kwReturn},
	{"_Static_assert", kwStaticAssert}, {"__asm", kwAsm}, {"__asm__", kwAsm},
	{"sizeof", kwSizeof}, {"_Alignof", kwAlignof}, {"__alignof", kwAlignof}, {"__alignof__", kwAlignof},
	{"vec_step", kwVecStep}, {"__extension__", kwExtension}, {"_Generic", kwSelection},
	{"__builtin_choose_expr", kwChoose}, {"__builtin_offsetof", kwOffsetof}, {"__builtin_astype", kwAsType},
	{"__builtin_bit_cast", kwBitCast}, {"__builtin_convertvector", kwConvertVector}, {"__builtin_types_compatible_p", kwTypesCompatible},
}

// NewTable returns a table of spellings that the parser can use.
func NewTable() *token.Table {
	var names [len(keywords)]string
	for i := range keywords {
		names[i] = keywords[i].name
	}
	return token.NewTable(names[1:]...)
}

func keywordOf(tok token.Token) keyword {
	if int(tok.Sym) >= len(keywords) {
		return notKeyword
	}
	return keywords[tok.Sym].keyword
}

// IsKeyword reports whether the parser gives name a meaning.
func IsKeyword(name string) bool {
	for i := range keywords {
		if keywords[i].name == name {
			return true
		}
	}
	return false
}

func isName(tok token.Token) bool { return tok.Kind == token.Ident && keywordOf(tok) == notKeyword }
