// Package printf is the host's half of OpenCL C's printf. Kernels only record their arguments, with
// their types, in a launch.PrintBuffer; Append formats them after the launch, as C does.
//
// What the specification leaves undefined is made useful: a number is printed by its own type and lanes
// whatever the directive claims, and a directive that is invalid, or has no fitting argument, is copied
// to the output as it stands. Check warns of these at compile time.
package printf

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// Overflow ends the output of a launch that printed more than the buffer holds.
const Overflow = "clove: the printf buffer is full; later output of this launch was dropped\n"

// Append adds the text of all the records in b to out.
func Append(out []byte, b launch.PrintBuffer) []byte {
	var args []item
	for record := range b.Records {
		if args = split(args[:0], record); len(args) > 0 && args[0].Class == launch.PrintString {
			out = appendCall(out, args[0].text(), args[1:])
		}
	}
	if b.Overflowed() {
		if len(out) > 0 && out[len(out)-1] != '\n' {
			out = append(out, '\n')
		}
		out = append(out, Overflow...)
	}
	return out
}

// An item is the format or one argument.
type item struct {
	launch.PrintTag
	data []uint64
}

// split appends a record's items, or returns none if the kernel stopped while writing it.
func split(items []item, record []uint64) []item {
	for len(record) > 0 {
		tag := launch.PrintTagOf(record[0])
		if !valid(tag) || tag.Words() >= uint64(len(record)) {
			return items[:0]
		}
		items = append(items, item{tag, record[1:][:tag.Words()]})
		record = record[1+tag.Words():]
	}
	return items
}

func valid(t launch.PrintTag) bool {
	wide := t.Bytes == 2 || t.Bytes == 4 || t.Bytes == 8
	sized := wide || t.Bytes == 1 && t.Class != launch.PrintFloat
	return sized && launch.PrintSigned <= t.Class && t.Class <= launch.PrintString
}

func (it item) bits(lane int) uint64 {
	at := lane * int(it.Bytes)
	return it.data[at/8] >> (at % 8 * 8) & (1<<(8*int(it.Bytes)) - 1)
}

func (it item) text() string {
	text := make([]byte, it.Count)
	for i := range text {
		text[i] = byte(it.bits(i))
	}
	return string(text)
}

// integer is a lane extended to 64 bits.
func (it item) integer(lane int) uint64 {
	switch it.Class {
	case launch.PrintSigned:
		return uint64(ir.Int(8 * int(it.Bytes)).Signed(it.bits(lane)))
	case launch.PrintFloat:
		return uint64(int64(it.float(lane)))
	}
	return it.bits(lane)
}

func (it item) float(lane int) float64 {
	switch it.Class {
	case launch.PrintSigned:
		return float64(int64(it.integer(lane)))
	case launch.PrintFloat:
		return ir.FloatOf([...]ir.Type{2: ir.F16, 4: ir.F32, 8: ir.F64}[it.Bytes], it.bits(lane))
	}
	return float64(it.bits(lane))
}

func appendCall(out []byte, format string, args []item) []byte {
	for d := range directives(format) {
		if d.verb == 0 || len(args) < d.operands() {
			out = append(out, d.text...)
			continue
		}
		for _, star := range args[:d.operands()-1] {
			d.fillStar(star)
		}
		out = d.appendItem(out, args[d.operands()-1])
		args = args[d.operands():]
	}
	return out
}

func (d directive) appendItem(out []byte, it item) []byte {
	if (d.verb == 's') != (it.Class == launch.PrintString) || d.isTooWide() {
		return append(out, d.text...)
	}
	if d.verb == 's' {
		text := it.text()
		if d.precision >= 0 {
			text = text[:min(d.precision, len(text))]
		}
		return d.pad(out, "", text, false)
	}
	for lane := range int(it.Count) {
		if lane > 0 {
			out = append(out, ',')
		}
		switch {
		case d.verb == 'c':
			out = d.pad(out, "", string([]byte{byte(it.integer(lane))}), false)
		case d.isFloat():
			out = d.appendFloat(out, it.float(lane))
		default:
			out = d.appendInteger(out, it.integer(lane), d.integerBytes(it))
		}
	}
	return out
}

// integerBytes is the size that a lane is printed at: a scalar's is promoted, and narrowed by h or hh.
func (d directive) integerBytes(it item) int {
	switch {
	case it.Count > 1:
		return int(it.Bytes)
	case d.bytes != 0:
		return d.bytes
	}
	return max(int(it.Bytes), 4)
}
