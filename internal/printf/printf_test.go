package printf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/launch"
)

func pack(class launch.PrintClass, bytes int, lanes ...uint64) []uint64 {
	tag := launch.PrintTag{Class: class, Bytes: uint8(bytes), Count: uint32(len(lanes))}
	words := append([]uint64{tag.Word()}, make([]uint64, tag.Words())...)
	for i, bits := range lanes {
		words[1+i*bytes/8] |= bits & (1<<(8*bytes) - 1) << (i * bytes % 8 * 8)
	}
	return words
}

func text(s string) []uint64 {
	var lanes []uint64
	for _, c := range []byte(s) {
		lanes = append(lanes, uint64(c))
	}
	return pack(launch.PrintString, 1, lanes...)
}

func integer(n int) []uint64    { return pack(launch.PrintSigned, 4, uint64(n)) }
func double(x float64) []uint64 { return pack(launch.PrintFloat, 8, math.Float64bits(x)) }

func record(format string, args ...[]uint64) []uint64 {
	items := slices.Concat(text(format), slices.Concat(args...))
	return append([]uint64{uint64(1 + len(items))}, items...)
}

func printed(records ...[]uint64) string {
	words := slices.Concat(records...)
	return string(Append(nil, append([]uint64{uint64(len(words)), uint64(len(words))}, words...)))
}

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		record []uint64
		want   string
	}{
		{record("%%s%s|%-4s|%.1s|%3c", text("%d"), text("é"), text("foo"), integer('x')), "%s%d|é  |f|  x"},
		{record("%#v2hhx", pack(launch.PrintUnsigned, 1, 0xfa, 0)), "0xfa,0"},
		{record("%+3v3hd", pack(launch.PrintSigned, 2, 1, 0xffff, 0)), " +1, -1, +0"},
		{record("%.1v2hf", pack(launch.PrintFloat, 2, 0x3c00, 0xc100)), "1.0,-2.5"},
		{record("%p", pack(launch.PrintPointer, 8, 0xabc)), "0xabc"},
		{record("%x %d", pack(launch.PrintSigned, 1, 0xff), pack(launch.PrintUnsigned, 1, 0xff)), "ffffffff 255"},
		{record("%*d|%.*f", integer(-3), integer(1), integer(1), double(0.25)), "1  |0.2"},
		{record("%f %E", double(math.NaN()), double(-math.NaN())), "nan NAN"},
		{record("%f %d", integer(2), double(2.5)), "2.000000 2"},
		{record("%y %d %s %v5d %d %", integer(1), integer(2)), "%y 1 %s %v5d %d %"},
		{record("%99999999999999999999d", integer(1)), "%99999999999999999999d"},
	} {
		if got := printed(c.record); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestDamagedRecordsAreSkipped(t *testing.T) {
	cut := record("lost %d", integer(1))
	clear(cut[3:])
	if got := printed(record("a"), cut, make([]uint64, 3), record("b")); got != "ab" {
		t.Errorf("got %q", got)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		r := record("%d %s %v2f %*c", integer(1), text("x"), double(1), integer(1), integer(1))
		r[rng.IntN(len(r))] ^= 1 << rng.IntN(64)
		if got := printed(r, make([]uint64, 64), record("end")); len(got) > 1<<20 {
			t.Fatalf("%d bytes from %x", len(got), r)
		}
	}
}

func TestOverflow(t *testing.T) {
	b := append(launch.PrintBuffer{4, 9}, append(record("a"), 0)...)
	if got := string(Append(nil, b)); got != "a\n"+Overflow {
		t.Errorf("got %q", got)
	}
	if b.Reset(); len(Append(nil, b)) != 0 {
		t.Error("Reset left output")
	}
}

func TestCheck(t *testing.T) {
	arg := func(class launch.PrintClass, bytes uint8, count uint32) []Arg {
		return []Arg{{launch.PrintTag{Class: class, Bytes: bytes, Count: count}, "T"}}
	}
	for _, c := range []struct {
		format string
		args   []Arg
		want   string
	}{
		{"%d%%", arg(launch.PrintSigned, 1, 1), ""},
		{"%zu", arg(launch.PrintUnsigned, 8, 1), ""},
		{"%s", arg(launch.PrintPointer, 8, 1), ""},
		{"%v4hlf", arg(launch.PrintFloat, 4, 4), ""},
		{"%d", arg(launch.PrintUnsigned, 8, 1), "does not match"},
		{"%f", arg(launch.PrintFloat, 4, 4), "does not match"},
		{"%s", arg(launch.PrintSigned, 4, 1), "does not match"},
		{"%d %d", arg(launch.PrintSigned, 4, 1), "more '%' conversions"},
		{"text", arg(launch.PrintSigned, 4, 1), "not used"},
		{"%n", nil, "invalid conversion"},
	} {
		if got := strings.Join(Check(c.format, c.args), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", c.format, got, c.want)
		}
	}
}

// randomCall gives a directive, and its argument as an item and in C.
func randomCall(rng *rand.Rand) (format string, arg []uint64, inC string) {
	pick := func(choices string) string {
		all := strings.Split(choices, ",")
		return all[rng.IntN(len(all))]
	}
	format = "%" + pick(",,-") + pick(",,+") + pick(",, ") + pick(",,#") + pick(",,0") + pick(",1,8,25") + pick(",,.,.0,.1,.4,.17")
	if rng.IntN(2) == 0 {
		n, length := rng.Uint64()>>rng.IntN(80)*(1-2*rng.Uint64N(2)), pick("hh,h,,l")
		if format += length + pick("d,i,o,u,x,X"); length == "l" {
			return format, pack(launch.PrintSigned, 8, n), fmt.Sprintf("%#xull", n)
		}
		return format, pack(launch.PrintSigned, 4, n), fmt.Sprintf("%#xu", uint32(n))
	}
	x := []float64{0, 0.5, 2.5, 1e-4, 1e-5, 100000, 1e6, 1e100, math.Inf(1), math.Ldexp(rng.Float64(), rng.IntN(80)-40)}[min(rng.IntN(14), 9)]
	x = math.Copysign(x, rng.Float64()-0.5)
	verb := pick("f,F,e,E,g,G,a,A")
	if _, precision, ok := strings.Cut(format, "."); ok && precision != "17" && strings.EqualFold(verb, "a") {
		x = 1.171875 // C leaves open whether a carry gives 0x2p+0 or 0x1p+1
	}
	return format + verb, double(x), strings.Replace(fmt.Sprintf("%x", x), "Inf", "1.0/0", 1)
}

func TestAgainstC(t *testing.T) {
	cc, err := exec.LookPath("cc")
	if err != nil {
		t.Skip("no C compiler")
	}
	rng, source := rand.New(rand.NewPCG(3, 4)), "#include <stdio.h>\nint main(void) {\n"
	var calls, got []string
	for range 3000 {
		format, arg, inC := randomCall(rng)
		calls = append(calls, fmt.Sprintf("printf(\"%s\\n\", %s);\n", format, inC))
		got = append(got, printed(record(format, arg)))
	}
	program := filepath.Join(t.TempDir(), "print")
	if err := os.WriteFile(program+".c", []byte(source+strings.Join(calls, "")+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(cc, "-w", "-o", program, program+".c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range strings.Split(string(out), "\n")[:len(got)] {
		if got[i] != want {
			t.Errorf("got %q, want %q from %s", got[i], want, calls[i])
		}
	}
}
