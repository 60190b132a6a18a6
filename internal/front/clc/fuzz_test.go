package clc_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/program"
)

var mutants = flag.Int("mutants", 5000, "how many programs TestMutants builds")

func seeds(t testing.TB) []string {
	return slices.Collect(strings.Lines(readAll(t, "fragments")["seeds.txt"]))
}

// refusedOrValid holds that a text is either refused with a diagnostic, or lowered to valid IR.
func refusedOrValid(t *testing.T, text string, modern bool) (built bool) {
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("%v\nin %s", r, text)
		}
	}()
	in := program.Input{Source: text}
	if modern {
		in.Options.Version = 300
	}
	linked, err := clc.Build(in)
	if err != nil {
		if log := err.Error(); strings.HasPrefix(log, "error: internal compiler error") || !strings.Contains(log, "error") {
			t.Fatalf("%s\nin %s", log, text)
		}
		return false
	}
	for _, k := range linked.Kernels {
		if err := linked.Lower(k).Verify(); err != nil {
			t.Fatalf("%v\nin %s", err, text)
		}
	}
	return true
}

func FuzzBuild(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, modern bool) {
		if strings.Contains(text, "include") {
			t.Skip("would read files")
		}
		refusedOrValid(t, text, modern)
	})
}

// Words in one of these lists can stand for each other, so that a mutant often gets past the parser.
var alike = []string{
	"int bool char uint long __int128 half float double int2 half2 uchar3 float4 long16 void event_t sampler_t image2d_t atomic_int S",
	"+ - * / % & | ^ << >> < >= == != && || , = += *= <<= ?:",
	"global local constant private generic const volatile static extern typedef inline",
	`0 1 2 -1 3u 1ull 0x10000000000000000 1.5f 2.0 1e9 1.0h "s" true NULL (void)0 (int2)(1,2) ({}) (S){} sizeof(int) 0x7fffffffffffffff`,
	"x xy hi odd s0 zyx a c",
}

// TestMutants changes a few tokens of a valid program, which reaches deeper than changing bytes does.
func TestMutants(t *testing.T) {
	var programs [][]string
	for _, text := range seeds(t) {
		if !refusedOrValid(t, text, true) {
			t.Fatalf("a seed does not build: %s", text)
		}
		programs = append(programs, regexp.MustCompile(`\w+|"[^"]*"|[-+*/<>=!&|^]+|\.\.\.|\S`).FindAllString(text, -1))
	}
	random := rand.New(rand.NewPCG(1, uint64(*mutants)))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	for range *mutants {
		words := slices.Clone(programs[random.IntN(len(programs))])
		for range 1 + random.IntN(3) {
			at, from := random.IntN(len(words)), random.IntN(len(words))
			class := slices.IndexFunc(alike, func(list string) bool { return strings.Contains(" "+list+" ", " "+words[at]+" ") })
			switch choice := random.IntN(8); {
			case class >= 0 && choice < 6:
				words[at] = pick(strings.Fields(alike[class]))
			case len(words[at]) == 1 && words[at] >= "a" && words[at] <= "z" && choice < 6:
				words[at] = pick([]string{"p", "*p", "&p", "s", "v", "a", "n", "f", "i", pick(strings.Fields(alike[3]))})
			case choice == 0:
				words[at] = ""
			case choice == 1:
				words[at] = strings.Join(words[from:min(len(words), from+1+random.IntN(5))], " ")
			case choice == 2:
				words[at] += " " + pick(strings.Fields(pick(alike)))
			}
		}
		refusedOrValid(t, strings.Join(words, " "), random.IntN(2) == 0)
	}
}
