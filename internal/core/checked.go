package core

import (
	"cmp"
	"fmt"
	"os"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// contextChecks returns those that a new context asks for, for all its programs.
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
	mode, options, err := check.CutOptions(options)
	if err != nil {
		return program.Options{}, "", &driver.Error{Code: code, Reason: err}
	}
	r.checks |= mode
	parsed, err := parse(options)
	if err != nil {
		err = &driver.Error{Code: code, Reason: err}
	}
	return parsed, options, err
}

// Finding is the error of a kernel that a check has caught.
type Finding string

func (f Finding) Error() string { return string(f) }

// checksOf gives the checks of a program that asks for some, or for nothing.
func (c *Context) checksOf(asked check.Mode) check.Mode {
	usual := check.Bounds
	if c.options.ForC {
		usual |= check.Lenient
	}
	if c.options.ForC && c.options.Notice != nil {
		usual |= check.Notices
	}
	return (asked | c.checks).Or(usual)
}

// surroundings is a Kernel as its checks see it.
type surroundings Kernel

func (k *surroundings) SharesHost() bool { return k.program.context.options.ForC }

func (k *surroundings) Notice(pos source.Pos) {
	k.program.context.options.Notice(fmt.Sprintf("%s: kernel %s reads just outside an object, and gets zeros", k.linked.Position(pos), k.signature.Name))
}
