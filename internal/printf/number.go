package printf

import (
	"math"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// Go's fmt differs from C in %g, %a, %#x of zero and the padding of prefixes, so only the digits
// come from strconv.

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (d directive) cased(s string) string {
	if d.isUpper() {
		return strings.ToUpper(s)
	}
	return s
}

func (d directive) appendInteger(out []byte, bits uint64, bytes int) []byte {
	t := ir.Int(8 * bytes)
	prefix, base, n := "", 10, t.Wrap(bits)
	switch d.verb {
	case 'd', 'i':
		if prefix = d.sign(t.Signed(n) < 0); prefix == "-" {
			n = t.Wrap(-n)
		}
	case 'o':
		base = 8
	case 'x', 'X', 'p':
		if base = 16; d.verb == 'p' || d.has('#') && n != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(n, base)
	if n == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.verb == 'o' && d.has('#') && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	return d.pad(out, d.cased(prefix), d.cased(digits), d.precision < 0)
}

func (d directive) appendFloat(out []byte, x float64) []byte {
	sign := d.sign(math.Signbit(x) && !math.IsNaN(x)) // a NaN's sign differs from one CPU to another
	switch {
	case math.IsNaN(x):
		return d.pad(out, sign, d.cased("nan"), false)
	case math.IsInf(x, 0):
		return d.pad(out, sign, d.cased("inf"), false)
	case d.verb == 'a' || d.verb == 'A':
		sign += "0x"
	}
	digits, exponent := d.floatDigits(math.Abs(x))
	if d.has('#') && !strings.Contains(digits, ".") {
		digits += "."
	}
	return d.pad(out, d.cased(sign), d.cased(digits+exponent), true)
}

func (d directive) floatDigits(x float64) (digits, exponent string) {
	verb, precision := d.verb|('a'-'A'), d.precision
	if verb == 'a' {
		digits, power, _ := strings.Cut(strconv.FormatFloat(x, 'x', precision, 64)[len("0x"):], "p")
		return digits, "p" + power[:1] + strings.TrimPrefix(power[1:], "0")
	}
	if precision < 0 {
		precision = 6
	}
	if verb != 'g' {
		return decimal(x, verb, precision)
	}
	precision = max(precision, 1)
	digits, exponent = decimal(x, 'e', precision-1)
	if power, _ := strconv.Atoi(exponent[1:]); -4 <= power && power < precision {
		digits, exponent = decimal(x, 'f', precision-1-power)
	}
	if !d.has('#') && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits, exponent
}

func decimal(x float64, verb byte, precision int) (digits, exponent string) {
	s := strconv.FormatFloat(x, verb, precision, 64)
	if e := strings.IndexByte(s, 'e'); e >= 0 {
		return s[:e], s[e:]
	}
	return s, ""
}
