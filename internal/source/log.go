package source

import "fmt"

// Severity says how bad a diagnostic is.
type Severity uint8

// The severities.
const (
	Note Severity = iota // adds to the diagnostic before it
	Warning
	Error
	Fatal // an error that ends the build
)

func (s Severity) String() string { return [...]string{"note", "warning", "error", "fatal error"}[s] }

// The most errors and warnings that a Log keeps.
const (
	MaxErrors   = 20
	MaxWarnings = 200
)

// Diagnostic is one message about the source.
type Diagnostic struct {
	Pos      Pos
	Severity Severity
	Message  string
}

// Log collects the diagnostics of a build. Set Files before use.
type Log struct {
	Files            *Set
	NoWarnings       bool // -w
	WarningsAsErrors bool // -Werror

	Diagnostics []Diagnostic

	errors, warnings int
	stopped          bool
	dropNotes        bool // the last diagnostic was left out
}

// Errorf reports an error.
func (l *Log) Errorf(p Pos, format string, args ...any) { l.report(p, Error, format, args...) }

// Fatalf reports an error after which nothing more is worth saying.
func (l *Log) Fatalf(p Pos, format string, args ...any) { l.report(p, Fatal, format, args...) }

// Warnf reports a warning.
func (l *Log) Warnf(p Pos, format string, args ...any) { l.report(p, Warning, format, args...) }

// Notef adds a note to the last diagnostic.
func (l *Log) Notef(p Pos, format string, args ...any) {
	if !l.dropNotes {
		l.Diagnostics = append(l.Diagnostics, Diagnostic{p, Note, fmt.Sprintf(format, args...)})
	}
}

// Errors returns the number of errors so far.
func (l *Log) Errors() int { return l.errors }

// Stopped reports whether the log takes no more, after a fatal error or too many errors.
func (l *Log) Stopped() bool { return l.stopped }

func (l *Log) report(p Pos, severity Severity, format string, args ...any) {
	if severity == Warning && l.WarningsAsErrors && !l.NoWarnings {
		severity = Error
	}
	l.dropNotes = true
	switch {
	case l.stopped, severity == Warning && (l.NoWarnings || l.warnings == MaxWarnings):
		return
	case severity == Warning:
		l.warnings++
	case severity == Error && l.errors == MaxErrors:
		l.Diagnostics = append(l.Diagnostics, Diagnostic{NoPos, Fatal, "too many errors emitted, stopping now"})
		l.stopped = true
		return
	default:
		l.errors++
		l.stopped = severity == Fatal
	}
	l.dropNotes = false
	l.Diagnostics = append(l.Diagnostics, Diagnostic{p, severity, fmt.Sprintf(format, args...)})
}
