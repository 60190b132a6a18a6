package core

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
)

// fromModule makes a program from a file that spirv-as made from the .spvasm beside it.
func fromModule(c *Context, name string) *Program {
	return must(c.CreateProgramWithIL("", must(os.ReadFile("testdata/"+name+".spv")))).(*Program)
}

func TestModulesLinkAndKeepTheirConstants(t *testing.T) {
	c, q := open(t, 0)
	main, twice := fromModule(c, "main"), fromModule(c, "twice")
	if !bytes.Equal(must(main.Info(driver.ProgramIL)), must(os.ReadFile("testdata/main.spv"))) {
		t.Error("the program gives another module")
	}
	wantCode(t, main.Build("", nil), driver.BuildProgramFailure)
	if log := string(must(main.BuildInfo(c.devices[0], driver.ProgramBuildLog))); !strings.Contains(log, `undefined reference to "twice"`) {
		t.Errorf("the log is %q", log)
	}
	ok(t, twice.Compile("", nil))
	link := func() driver.Program {
		ok(t, main.Compile("", nil))
		return must(c.LinkProgram("", []driver.Program{main, twice}))
	}
	if got := result(q, link()); got != 10 {
		t.Errorf("by default, got %d", got)
	}
	wantCode(t, main.SetConstant(8, make([]byte, 4)), driver.InvalidSpecID)
	wantCode(t, main.SetConstant(7, make([]byte, 8)), driver.InvalidValue)
	ok(t, main.SetConstant(7, []byte{21, 0, 0, 0}))
	stored := must(link().Binaries())[0]
	loaded := must(load(c, stored))
	if got := result(q, loaded); got != 42 || !bytes.Equal(must(loaded.Binaries())[0], stored) {
		t.Errorf("loaded, it gives %d, or has changed", got)
	}
	wantCode(t, loaded.(*Program).SetConstant(7, make([]byte, 4)), driver.InvalidProgram)
	wantCode(t, errOf(c.LinkProgram("", []driver.Program{main, twice, twice})), driver.LinkProgramFailure)
	wantCode(t, errOf(c.LinkProgram("", []driver.Program{main, compiled(c, "int twice(int x) { return x; }", "")})), driver.LinkProgramFailure)
}
