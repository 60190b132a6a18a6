package builtin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
)

// caller writes a kernel that calls an overload with arguments of exactly its types.
func caller(o builtin.Overload) string {
	params, locals, args := "global ulong *in", "", make([]string, len(o.Params))
	for i, p := range o.Params {
		switch args[i] = fmt.Sprint("a", i); {
		case p.Flags&builtin.Pointer != 0:
			args[i] = fmt.Sprintf("(%s)in[%d]", p, i)
		case p.Kind >= builtin.Sampler:
			params += fmt.Sprintf(", %s a%d", p, i)
		case p.Kind == builtin.Event:
			locals += fmt.Sprintf("event_t a%d = 0; ", i)
		default:
			args[i] = fmt.Sprintf("*(global %s *)in", p)
		}
	}
	return fmt.Sprintf("kernel void k(%s) { %s%s(%s); }", params, locals, o.Name, strings.Join(args, ", "))
}

// Compiling also shows that the front end picks each overload for its own types without ambiguity.
func TestEveryOverloadCompiles(t *testing.T) {
	step, turn := 11, 0
	if *every {
		step = 1
	}
	for _, name := range builtin.Names(t) {
		for _, o := range builtin.Overloads(name) {
			if turn++; turn%step != 0 {
				continue
			}
			if _, err := lower(caller(o)); err != nil {
				t.Errorf("%s: %v", &o, err)
				break
			}
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	for _, name := range []string{"get_global_id", "clamp", "convert_uchar4_sat_rte", "vload16", "read_imagef", "__fetch", "unknown"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				builtin.Overloads(name)
			}
		})
	}
}
