package core

import (
	"cmp"
	"os"
	"strings"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program"
)

// checkOption turns on checks for one program. The compiler never sees it, nor does a binary keep it.
const checkOption = "-clove-check="

// contextChecks returns the checks of all programs in a new context.
func contextChecks(options *ContextOptions) (check.Mode, error) {
	mode, err := check.ParseMode(cmp.Or(options.Check, os.Getenv("CLOVE_CHECK")))
	if err == nil {
		return mode, nil
	}
	if options.Check == "" {
		err = driver.Errorf(driver.InvalidValue, "CLOVE_CHECK: %w", err)
	} else {
		err = &driver.Error{Code: driver.InvalidValue, Reason: err}
	}
	if options.Notify != nil {
		options.Notify(err)
	}
	return 0, err
}

// parseOptions notes the checks that options ask for, and parses the rest, which it also returns.
func (r *product) parseOptions(options string, parse func(string) (program.Options, error), code driver.Code) (program.Options, string, error) {
	for word := range strings.FieldsSeq(options) {
		if names, ok := strings.CutPrefix(word, checkOption); ok {
			mode, err := check.ParseMode(names)
			if err != nil {
				return program.Options{}, "", &driver.Error{Code: code, Reason: err}
			}
			r.checks |= mode
			options = strings.Replace(options, word, "", 1)
		}
	}
	parsed, err := parse(options)
	if err != nil {
		err = &driver.Error{Code: code, Reason: err}
	}
	return parsed, options, err
}

// Finding is the error of a kernel that a check has caught.
type Finding string

func (f Finding) Error() string { return string(f) }
