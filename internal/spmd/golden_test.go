package spmd_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

var update = flag.Bool("update", false, "rewrite what the files in testdata/golden expect")

// TestGolden has a file for each decision of the vectoriser: a line of flags, the body of a kernel, what
// --explain says of it, and the IR that it becomes.
func TestGolden(t *testing.T) {
	files, err := filepath.Glob("testdata/golden/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no files", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			want := strings.ReplaceAll(string(text), "\r", "")
			given, _, _ := strings.Cut(want, "-- explain --\n")
			got := given + outcome(t, given)
			if *update {
				err = os.WriteFile(file, []byte(got), 0o600)
			} else if diff := cmp.Diff(want, got); diff != "" {
				err = fmt.Errorf("-want +got:\n%s", diff)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

// unset matches the fields of a choice that say nothing.
var unset = regexp.MustCompile(`Gang:\{Lanes:0[^}]*\}| \w+:(false|0)`)

func outcome(t *testing.T, given string) string {
	line, source, _ := strings.Cut(given, "\n")
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	isa, gang := flags.String("isa", "avx2", ""), flags.String("gang", "1x1", "columns and rows, or 0x0 to leave them to the tuner")
	global, local := flags.String("global", "1024x1", ""), flags.String("local", "64x1", "")
	speculate, pastCaches := flags.Bool("speculate", false, ""), flags.Bool("past-caches", false, "")
	table, varies := flags.Int("table", 0, "the bytes of in"), flags.Bool("group-varies", false, "")
	refill := flags.Int("refill", 0, "a plan.Refill")
	prefetch := flags.Bool("prefetch", false, "")
	printsIR := flags.Bool("ir", true, "false where a large gang is the point")
	if err := flags.Parse(strings.Fields(line)); err != nil {
		t.Fatal(err)
	}
	pair := func(text string) (s size) {
		if _, err := fmt.Sscanf(text+"x1", "%dx%dx%d", &s[0], &s[1], &s[2]); err != nil {
			t.Fatal(err)
		}
		return s
	}
	targets, k := codegen.Targets(), prepare(t, source, "k")
	target := targets[slices.IndexFunc(targets, func(t *codegen.Target) bool { return t.Name == *isa })]
	spec := trial{target: target, global: pair(*global), local: pair(*local), known: true, table: *table}.spec(k)
	spec.PastCaches, spec.GroupVaries[0] = *pastCaches, *varies
	var out strings.Builder
	m, result, err := k.Vectorize(compile.Request{
		Target: target, Spec: spec, Threads: 2, Verify: true, Address: func(*ir.Variable) uint64 { return launch.ScratchAlign },
		Choice:  plan.Choice{Gang: shape.Gang{Cols: int(pair(*gang)[0]), Rows: int(pair(*gang)[1])}, Speculate: *speculate, Prefetch: *prefetch, Refill: plan.Refill(*refill)},
		Explain: func(n plan.Note) { fmt.Fprintln(&out, n.Text) },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range result.Candidates {
		fmt.Fprintf(&out, "candidate %s\n", unset.ReplaceAllString(fmt.Sprintf("%+v", c), ""))
	}
	if *printsIR {
		fmt.Fprint(&out, "-- ir --\n", m)
	}
	return "-- explain --\n" + out.String()
}
