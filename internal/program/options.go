package program

import (
	"errors"
	"fmt"
	"strings"
)

// Options are the options of a build, a compilation or a link.
type Options struct {
	Version     int      // of the language: 100, 110, 120, 200, 300 or 310; 0 means 120
	Macros      []Macro  // -D and -U, in order
	IncludeDirs []string // -I
	Muted       []string // the warnings that -Wno-... names

	NoWarnings       bool // -w
	WarningsAsErrors bool // -Werror

	SinglePrecisionConstant bool
	DenormsAreZero          bool
	CorrectlyRounded        bool // -cl-fp32-correctly-rounded-divide-sqrt
	OptDisable              bool
	MadEnable               bool
	NoSignedZeros           bool
	UnsafeMath              bool
	FiniteMathOnly          bool
	FastRelaxedMath         bool
	NoContract              bool // -ffp-contract=off
	UniformWorkGroupSize    bool
	KernelArgInfo           bool

	CreateLibrary     bool
	EnableLinkOptions bool
}

// Macro is one -D or -U.
type Macro struct {
	Name     string // with its parameters, if it has any
	Body     string
	Undefine bool
}

// ParseOptions reads the options of clBuildProgram or clCompileProgram.
func ParseOptions(text string) (Options, error) {
	var o Options
	words, err := splitWords(text)
	for err == nil && len(words) > 0 {
		words, err = o.take(words[0], words[1:])
	}
	return o, err
}

// ParseLinkOptions reads the options of clLinkProgram.
func ParseLinkOptions(text string) (Options, error) {
	var o Options
	words, err := splitWords(text)
	for _, word := range words {
		switch {
		case word == "-create-library":
			o.CreateLibrary = true
		case word == "-enable-link-options":
			o.EnableLinkOptions = true
		case !o.setFlag(word):
			return o, fmt.Errorf("unknown link option %q", word)
		}
	}
	if o.EnableLinkOptions && !o.CreateLibrary {
		return o, errors.New("option -enable-link-options needs -create-library")
	}
	return o, err
}

// take applies one option, and returns the words that it leaves.
func (o *Options) take(word string, rest []string) ([]string, error) {
	if o.setFlag(word) {
		return rest, nil
	}
	if name, ok := strings.CutPrefix(word, "-cl-std="); ok {
		return rest, o.setVersion(name)
	}
	for _, flag := range [...]string{"-D", "-U", "-I"} {
		value, ok := strings.CutPrefix(word, flag)
		if !ok {
			continue
		}
		if value == "" {
			if len(rest) == 0 {
				return nil, fmt.Errorf("option %s needs a value", flag)
			}
			value, rest = rest[0], rest[1:]
		}
		return rest, o.setValue(flag, value)
	}
	return nil, fmt.Errorf("unknown build option %q", word)
}

func (o *Options) setVersion(name string) error {
	o.Version = map[string]int{"CL": 100, "CL1.0": 100, "CL1.1": 110, "CL1.2": 120, "CL2.0": 200, "CL3.0": 300, "CL3.1": 310}[strings.ToUpper(name)]
	if o.Version == 0 {
		return fmt.Errorf("invalid value %q in -cl-std: use CL1.0, CL1.1, CL1.2, CL2.0 or up to CL3.1", name)
	}
	return nil
}

func (o *Options) setValue(flag, value string) error {
	if flag == "-I" {
		o.IncludeDirs = append(o.IncludeDirs, value)
		return nil
	}
	name, body, hasBody := strings.Cut(value, "=")
	if name == "" || name[0] != '_' && (name[0]|0x20 < 'a' || name[0]|0x20 > 'z') {
		return fmt.Errorf("macro name %q in option %s is not an identifier", name, flag)
	}
	if !hasBody {
		body = "1"
	}
	o.Macros = append(o.Macros, Macro{Name: name, Body: body, Undefine: flag == "-U"})
	return nil
}

// setFlag applies an option that takes no value, and reports whether word is one.
func (o *Options) setFlag(word string) bool {
	switch word {
	case "-w":
		o.NoWarnings = true
	case "-Werror":
		o.WarningsAsErrors = true
	case "-cl-single-precision-constant":
		o.SinglePrecisionConstant = true
	case "-cl-denorms-are-zero":
		o.DenormsAreZero = true
	case "-cl-fp32-correctly-rounded-divide-sqrt":
		o.CorrectlyRounded = true
	case "-cl-opt-disable":
		o.OptDisable = true
	case "-cl-mad-enable":
		o.MadEnable = true
	case "-cl-no-signed-zeros", "-cl-no-signed-zeroes":
		o.NoSignedZeros = true
	case "-cl-finite-math-only":
		o.FiniteMathOnly = true
	case "-cl-fast-relaxed-math":
		o.FastRelaxedMath, o.FiniteMathOnly = true, true
		fallthrough
	case "-cl-unsafe-math-optimizations":
		o.UnsafeMath, o.NoSignedZeros, o.MadEnable = true, true, true
	case "-ffp-contract=off", "-ffp-contract=on", "-ffp-contract=fast":
		o.NoContract = word == "-ffp-contract=off"
	case "-cl-uniform-work-group-size":
		o.UniformWorkGroupSize = true
	case "-cl-kernel-arg-info":
		o.KernelArgInfo = true
	case "-cl-strict-aliasing", "-cl-no-subgroup-ifp", "-g", "-O0", "-O1", "-O2", "-O3":
	default:
		if name, ok := strings.CutPrefix(word, "-Wno-"); ok {
			o.Muted = append(o.Muted, name)
		}
		return len(word) > 2 && strings.HasPrefix(word, "-W")
	}
	return true
}

// splitWords splits at white space outside quotes, and drops the quotes. A backslash escapes only a
// quote or a space, so that Windows paths need no care.
func splitWords(text string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`"' `, text[i+1]) >= 0:
			i++
			word, started = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && characterLength(text[i:]) == 0):
			quote, started = c, true
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if started {
				words = append(words, string(word))
			}
			word, started = word[:0], false
		default:
			word, started = append(word, c), true
			if quote == 0 && c == '\'' {
				n := characterLength(text[i:])
				word = append(word, text[i+1:i+n]...)
				i += n - 1
			}
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("missing closing %c in options", quote)
	}
	if started {
		words = append(words, string(word))
	}
	return words, nil
}

// characterLength returns the length of the constant such as 'x' or '\n' that starts text, or 0. A
// constant keeps its quotes.
func characterLength(text string) int {
	end := 2
	if rest, escaped := strings.CutPrefix(text, `'\`); escaped {
		digits := "01234567"
		if strings.HasPrefix(rest, "x") {
			digits = "0123456789abcdefABCDEF"
		}
		end = len(text) - len(strings.TrimLeft(rest[min(1, len(rest)):], digits))
	}
	if end < len(text) && text[end] == '\'' {
		return end + 1
	}
	return 0
}
