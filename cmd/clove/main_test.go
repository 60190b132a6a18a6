package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"clove": main, "clove-interrupted": mainInterrupted})
}

// mainInterrupted is the command with Ctrl-C pressed until it ends, however long it takes to listen.
func mainInterrupted() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // so that one that comes too early is lost
	self, _ := os.FindProcess(os.Getpid())
	go func() {
		for range time.Tick(200 * time.Millisecond) {
			_ = self.Signal(os.Interrupt)
		}
	}()
	main()
}

var pythonWithNumPy = sync.OnceValue(func() string {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-I", "-c", "import numpy").Run() == nil {
			return python
		}
	}
	return ""
})

func scriptParams(t *testing.T) testscript.Params {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goEnv, _ := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOPROXY").Output() // scripts that need go ask for it
	return testscript.Params{
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"picture": drawPicture, "describe": describeFile, "replace": replaceText},
		Condition: func(name string) (bool, error) {
			if name != "numpy" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return pythonWithNumPy() != "", nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("NPY", filepath.Join(root, "cmd", "clove", "internal", "npy", "testdata"))
			env.Setenv("PYTHON", pythonWithNumPy())
			env.Setenv("CLOVE_ISA", os.Getenv("CLOVE_ISA"))
			env.Setenv("OCL_ICD_VENDORS", t.TempDir())
			for i, value := range strings.Split(strings.TrimSpace(string(goEnv)), "\n") {
				env.Setenv([]string{"GOCACHE", "GOMODCACHE", "GOPROXY"}[i], value)
			}
			return nil
		},
	}
}

func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = "testdata/script"
	testscript.Run(t, params)
}

// replaceText is "replace FILE OLD NEW".
func replaceText(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
}

// drawPicture is "picture FILE KIND": it writes 3×2 pixels, whose grey or red is 10, 20, ... 60.
// The kind "deep" has the levels 1, 1001, ... 5001 of 16 bits.
func drawPicture(ts *testscript.TestScript, _ bool, args []string) {
	bounds := image.Rect(0, 0, 3, 2)
	var shades color.Palette
	for i := range uint8(6) {
		shade := color.NRGBA{10 * (i + 1), 10 * (i + 1), 10 * (i + 1), 255}
		if args[1] == "colour" {
			shade.G, shade.B, shade.A = 100, 200, 7
		}
		shades = append(shades, shade)
	}
	picture := map[string]draw.Image{
		"grey": image.NewGray(bounds), "grey16": image.NewGray16(bounds), "rgb": image.NewRGBA(bounds), "rgb16": image.NewRGBA64(bounds),
		"palette": image.NewPaletted(bounds, shades), "colour": image.NewNRGBA(bounds), "deep": image.NewGray16(bounds),
	}[args[1]]
	for i, shade := range shades {
		if args[1] == "deep" {
			shade = color.Gray16{uint16(1000*i + 1)}
		}
		picture.Set(i%3, i/3, shade)
	}
	f, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Check(png.Encode(f, picture))
	ts.Check(f.Close())
}

// describeFile is "describe FILE": it prints a PNG's pixels, an .npy file's header and numbers, or
// JSON on one line.
func describeFile(ts *testscript.TestScript, _ bool, args []string) {
	data := ts.ReadFile(args[0])
	switch {
	case isPNG(args[0]):
		picture, err := png.Decode(strings.NewReader(data))
		ts.Check(err)
		size := picture.Bounds().Size()
		fmt.Fprintf(ts.Stdout(), "%T %v", picture, size)
		for i := range size.X * size.Y {
			fmt.Fprint(ts.Stdout(), " ", picture.At(i%size.X, i/size.X))
		}
	case isNPY(args[0]):
		a, err := npy.Parse([]byte(data))
		ts.Check(err)
		header, _, _ := strings.Cut(data[10:], "\n")
		fmt.Fprintln(ts.Stdout(), strings.TrimSpace(header))
		ts.Check(printArray(context.Background(), ts.Stdout(), "", a, false))
	default:
		var value any
		ts.Check(json.Unmarshal([]byte(data), &value))
		ts.Check(json.NewEncoder(ts.Stdout()).Encode(value))
	}
}
