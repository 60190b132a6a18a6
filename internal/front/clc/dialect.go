package clc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/parse"
	"github.com/clove-cl/clove/internal/front/clc/preprocess"
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/program"
)

type input struct{ program.Input }

func (in *input) version() int { return cmp.Or(in.Options.Version, 120) }

// has reports whether the device has an extension or a feature, and this version of the language too.
func (in *input) has(name string) bool {
	switch {
	case strings.HasPrefix(name, "__opencl_c_") && in.version() < 200:
		return false
	case in.Features != nil:
		return slices.Contains(in.Features, name)
	}
	return slices.Contains(program.Extensions[:], name) || slices.Contains(program.Features[:], name)
}

func (in *input) dialect() sema.Dialect {
	return sema.Dialect{
		Version:                 in.version(),
		Generic:                 in.version() == 200 || in.has("__opencl_c_generic_address_space"),
		GlobalVariables:         in.version() == 200 || in.has("__opencl_c_program_scope_global_variables"),
		SinglePrecisionConstant: in.Options.SinglePrecisionConstant,
		Contract:                !in.Options.NoContract,
		HasExtension:            in.has,
		Muted:                   in.Options.Muted,
	}
}

func (in *input) preprocessing() *preprocess.Config {
	config := &preprocess.Config{
		Headers: in.Headers, IncludeDirs: in.Options.IncludeDirs, FS: in.FS, Predefined: in.predefined, Has: supports,
	}
	for _, m := range in.Options.Macros {
		text := m.Name
		if !m.Undefine {
			text += "=" + m.Body
		}
		config.Macros = append(config.Macros, preprocess.Macro{Text: text, Undefine: m.Undefine})
	}
	return config
}

// predefined gives the macros that depend on the device or the options.
func (in *input) predefined(name string) (body string, ok bool) {
	switch name {
	case "__OPENCL_VERSION__":
		return "310", true
	case "__OPENCL_C_VERSION__":
		return strconv.Itoa(in.version()), true
	case "__IMAGE_SUPPORT__", "__CLOVE__":
		return "1", true
	case "__FAST_RELAXED_MATH__":
		return "1", in.Options.FastRelaxedMath
	case "__FINITE_MATH_ONLY__":
		if in.Options.FiniteMathOnly {
			return "1", true
		}
		return "0", true
	case "__opencl_c_int64": // which clang defines for every version
		return "1", true
	}
	return "1", (strings.HasPrefix(name, "cl_") || strings.HasPrefix(name, "__opencl_c_")) && in.has(name)
}

// supports answers __has_attribute and its kin.
func supports(query, name string) bool {
	switch query {
	case "__has_attribute":
		return parse.IsAttribute(name)
	case "__has_builtin":
		isKeyword := strings.HasPrefix(name, "__builtin_") && parse.IsKeyword(name)
		return isKeyword || strings.HasPrefix(name, "__") && sema.IsBuiltin(name)
	}
	switch name {
	case "attribute_overloadable", "attribute_ext_vector_type", "c_static_assert", "c_generic_selections", "c_alignas", "c_alignof":
		return true
	}
	return false
}
