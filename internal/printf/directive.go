package printf

import (
	"iter"
	"slices"
	"strings"
)

// A directive is one conversion of a format or, if it has no verb, text to copy.
type directive struct {
	text             string
	invalid          bool // it starts with % but is no conversion
	flags            string
	width, precision int // or absent, or star
	lanes            int // 0 without a vector specifier
	bytes            int // that the length modifier gives, or 0
	verb             byte
}

const (
	absent = -1
	star   = -2

	maxWidth = 4095 // the most that C promises for one conversion; more would let a few records fill the memory
)

var lengths = [...]struct {
	name  string
	bytes int
}{{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}, {"j", 8}}

func directives(format string) iter.Seq[directive] {
	return func(yield func(directive) bool) {
		for format != "" {
			var d directive
			if d, format = next(format); !yield(d) {
				return
			}
		}
	}
}

func next(format string) (d directive, rest string) {
	switch percent := strings.IndexByte(format, '%'); {
	case percent < 0:
		return directive{text: format}, ""
	case percent > 0:
		return directive{text: format[:percent]}, format[percent:]
	case strings.HasPrefix(format, "%%"):
		return directive{text: "%"}, format[2:]
	}
	rest = strings.TrimLeft(format[1:], "-+ #0")
	d = directive{flags: format[1 : len(format)-len(rest)], precision: absent}
	d.width, rest = number(rest)
	if after, ok := strings.CutPrefix(rest, "."); ok {
		if d.precision, rest = number(after); d.precision == absent {
			d.precision = 0
		}
	}
	if after, ok := strings.CutPrefix(rest, "v"); ok {
		d.lanes, rest = number(after)
		d.invalid = !slices.Contains([]int{2, 3, 4, 8, 16}, d.lanes)
	}
	for _, l := range lengths {
		if after, ok := strings.CutPrefix(rest, l.name); ok {
			d.bytes, rest = l.bytes, after
			break
		}
	}
	if rest == "" || !strings.Contains("diouxXfFeEgGaAcsp", rest[:1]) {
		d.invalid = true
	}
	if !d.invalid {
		d.verb, rest = rest[0], rest[1:]
	}
	d.text = format[:len(format)-len(rest)]
	return d, rest
}

func (d directive) isTooWide() bool { return max(d.width, d.precision) > maxWidth }

func number(s string) (n int, rest string) {
	if after, ok := strings.CutPrefix(s, "*"); ok {
		return star, after
	}
	for n = absent; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		n = min(max(n, 0)*10+int(s[0]-'0'), maxWidth+1)
	}
	return n, s
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }
func (d directive) isFloat() bool      { return strings.IndexByte("fFeEgGaA", d.verb) >= 0 }
func (d directive) isUpper() bool      { return d.verb < 'a' }

// operands is the number of arguments that d takes.
func (d directive) operands() int { return 1 + strings.Count(d.text, "*") }

// fillStar takes the first of the width and the precision that is still a star from an argument.
func (d *directive) fillStar(it item) {
	n := 0
	if it.Count > 0 {
		n = min(max(int(int32(it.integer(0))), -maxWidth), maxWidth)
	}
	switch {
	case d.width != star:
		d.precision = max(n, absent)
	case n < 0:
		d.width, d.flags = -n, d.flags+"-"
	default:
		d.width = n
	}
}

// pad writes a field. Where zeros may fill it, they go between the prefix and the body.
func (d directive) pad(out []byte, prefix, body string, zeros bool) []byte {
	room := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has('-'):
		return append(out, prefix+body+strings.Repeat(" ", room)...)
	case zeros && d.has('0'):
		return append(out, prefix+strings.Repeat("0", room)+body...)
	}
	return append(out, strings.Repeat(" ", room)+prefix+body...)
}
