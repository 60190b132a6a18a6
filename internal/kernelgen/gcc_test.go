package kernelgen

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var plainKernels = flag.Uint64("plain", 40, "how many kernels to compare with the C compiler")

const prelude = `#include <stdio.h>
#include <string.h>
#define kernel
#define global
#define constant const
#define uchar unsigned char
#define ushort unsigned short
#define uint unsigned
#define ulong unsigned long
static size_t id[3], size[3], offset[3];
#define get_global_id(d) (id[d] + offset[d])
#define get_global_size(d) size[d]
#define get_global_offset(d) offset[d]
static _Alignas(128) uchar input[3 << 15], output[1 << 22];

static void run(void (*k)(const uchar *, uchar *, uchar *, int, uint), size_t bytes, int aliased, int n, uint m, const size_t *range) {
  memset(output, 0, 2 * bytes);
  memcpy(size, range, sizeof size);
  memcpy(offset, range + 3, sizeof offset);
  for (id[2] = 0; id[2] < size[2]; id[2]++)
    for (id[1] = 0; id[1] < size[1]; id[1]++)
      for (id[0] = 0; id[0] < size[0]; id[0]++) k(input, output, aliased ? output : output + bytes, n, m);
  fwrite(output, 2, bytes, stdout);
}
`

// TestInterpreterAgreesWithC checks the oracle itself. The C compiler also traps undefined
// behaviour, which checks the generator.
func TestInterpreterAgreesWithC(t *testing.T) {
	compiler, err := exec.LookPath("gcc")
	if err != nil || testing.Short() {
		t.Skip("needs gcc, and some seconds")
	}
	const batch = 100
	in := Input()
	for done := uint64(0); done < *plainKernels && !t.Failed(); done += batch {
		var list []*Kernel
		for i := range min(batch, *plainKernels-done) {
			list = append(list, GeneratePlain(*firstSeed+done+i))
		}
		results := runInC(t, compiler, list, in)
		for _, k := range list {
			want := results.Next(2 * k.OutputBytes)
			if checkPlain(k, in, want) != nil {
				check := func() error { return checkPlain(k, in, runInC(t, compiler, []*Kernel{k}, in).Bytes()) }
				k.Shrink(func() bool {
					_, err := lower(k)
					return err == nil && check() != nil
				})
				t.Fatalf("%v\n%+v\n%s", check(), k.Launches[0], k.Source())
			}
		}
	}
}

func checkPlain(k *Kernel, in, want []byte) error {
	m, err := lower(k)
	if err != nil {
		return err
	}
	got, err := interpret(k, k.Launches[0], m, in, 16)
	if err != nil {
		return err
	}
	return compare(got, want)
}

// runInC gives the outputs of each kernel's first launch, one after another.
func runInC(t *testing.T, compiler string, list []*Kernel, in []byte) *bytes.Buffer {
	var source, calls strings.Builder
	for _, k := range list {
		l := k.Launches[0]
		global, offset := sizes(l.Global), sizes(l.Offset)
		source.WriteString(k.Source())
		fmt.Fprintf(&calls, "run(%s, %d, %d, %d, %d, (size_t[]){%d, %d, %d, %d, %d, %d});\n", k.Name, k.OutputBytes, choose(l.Aliased, 1, 0),
			l.N, l.M, global[0], max(global[1], 1), max(global[2], 1), offset[0], offset[1], offset[2])
	}
	program := filepath.Join(t.TempDir(), "kernels")
	build := exec.CommandContext(t.Context(), compiler, "-xc", "-w", "-fsigned-char", "-ffp-contract=off",
		"-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,bounds", "-fsanitize-undefined-trap-on-error", "-o", program, "-")
	build.Stdin = strings.NewReader(prelude + source.String() + "int main(void) {\nfread(input, 1, sizeof input, stdin);\n" + calls.String() + "}\n")
	if log, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	var results bytes.Buffer
	run := exec.CommandContext(t.Context(), program)
	run.Stdin, run.Stdout, run.Stderr = bytes.NewReader(in), &results, os.Stderr
	if err := run.Run(); err != nil {
		t.Fatalf("%s to %s: %v", list[0].Name, list[len(list)-1].Name, err)
	}
	return &results
}
