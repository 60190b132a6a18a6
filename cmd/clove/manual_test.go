package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestManual runs the code of the README and of four pages. In their fenced blocks:
//
//   - one whose first line says file=NAME is that file;
//   - a console block is commands after "$ " with their output, in which … stands for anything;
//   - the other Go blocks are one function together, whose prints have their output as a comment.
func TestManual(t *testing.T) {
	params := scriptParams(t)
	params.Dir = t.TempDir()
	for _, page := range []string{"README", "docs/commands", "docs/tutorial", "docs/go-kernels", "docs/par"} {
		text, err := os.ReadFile("../../" + page + ".md")
		if err == nil {
			err = os.WriteFile(filepath.Join(params.Dir, filepath.Base(page)+".txtar"), []byte(scriptFor(string(text))), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, params)
}

const tourStart = `package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/clove-cl/clove/cl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	q, ctx := must(cl.Open()), context.Background()
	defer q.Close()
`

func scriptFor(page string) string {
	var script, files, tour string
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	expect := func(command, output string) {
		pattern := strings.NewReplacer("\n", `\n`, "…", "(?s:.*)").Replace(regexp.QuoteMeta(output))
		script += fmt.Sprintf("exec sh -c %s\nstdout %s\n", quote("exec 2>&1; "+command), quote(`\A`+pattern+`\z`))
	}
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)(?: file=(\\S+))?\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		switch language, name, body := block[1], block[2], block[3]; {
		case name != "":
			files += fmt.Sprintf("-- %s --\n%s", name, body)
		case language == "go":
			tour += body
		case language == "console":
			for _, step := range regexp.MustCompile(`(?m)^\$ (.*)\n((?:[^$].*\n)*)`).FindAllStringSubmatch(body, -1) {
				expect(step[1], step[2])
			}
		}
	}
	if tour != "" {
		output := ""
		for _, comment := range regexp.MustCompile(`(?m)^fmt\.Print.* // (.*\n)`).FindAllStringSubmatch(tour, -1) {
			output += comment[1]
		}
		expect("go run ./tour", output)
		files += "-- tour/main.go --\n" + tourStart + tour + "}\n"
	}
	if strings.Contains(files, ".go --\n") {
		files += "-- go.mod --\nmodule example.com/user\n\ngo 1.26.0\n"
		script = "[short] skip\n[!exec:go] skip\nenv GOFLAGS=-mod=mod\ncp $ROOT/go.sum .\n" +
			"exec go mod edit -require github.com/clove-cl/clove@v0.0.0 -replace github.com/clove-cl/clove=$ROOT\nexec go list -deps ./...\n" + script
	}
	return "[!exec:sh] skip\n" + script + files
}
