package compile

import (
	"fmt"
	"runtime/debug"
)

// catch turns a panic into an error that is worth sending with a bug report.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v\n%s", ErrInternal, cause, debug.Stack())
	}
}
