package system

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

type program struct {
	object
	context      *clContext
	name, source string
	headers      string // the folder that held them during the build
}

func (c *clContext) CreateProgram(name, source string) (driver.Program, error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	text := []byte(fmt.Sprintf("#line 1 %q\n%s\n", name, source))
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&text[0])
	handle, err := c.lib.create(clCreateProgramWithSource, c.handle, 1, []*byte{&text[0]}, []int{len(text)})
	if err != nil {
		return nil, err
	}
	return &program{object: object{c.lib, handle}, context: c, name: name, source: source}, nil
}

// pinAll returns the addresses and sizes of some slices, which it pins.
func pinAll(pinner *runtime.Pinner, slices [][]byte) (addresses []*byte, sizes []int) {
	for _, s := range slices {
		pinner.Pin(unsafe.SliceData(s))
		addresses, sizes = append(addresses, unsafe.SliceData(s)), append(sizes, len(s))
	}
	return addresses, sizes
}

func (c *clContext) LoadProgram(devices []driver.Device, binaries [][]byte) (driver.Program, error) {
	defer keepSignals()()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	addresses, sizes := pinAll(&pinner, binaries)
	handle, err := c.lib.create(clCreateProgramWithBinary, c.handle, len(devices), handlesOf(devices), sizes, addresses, nil)
	if err != nil {
		return nil, err
	}
	return &program{object: object{c.lib, handle}, context: c}, nil
}

func (c *clContext) LinkProgram(options string, inputs []driver.Program) (driver.Program, error) {
	defer keepSignals()()
	handle, err := c.lib.create(clLinkProgram, c.handle, 0, nil, cString(options), len(inputs), handlesOf(inputs), nil, nil)
	if handle == 0 {
		return nil, err
	}
	return &program{object: object{c.lib, handle}, context: c}, err
}

func (p *program) Info(name driver.Param) ([]byte, error) {
	return p.lib.query(clGetProgramInfo, p.handle, name)
}

func (p *program) Release() error { return p.lib.call(clReleaseProgram, p.handle) }

func (p *program) Build(options string, headers fs.FS) error {
	return p.withHeaders(options, headers, func(options []byte) error {
		return p.lib.call(clBuildProgram, p.handle, 0, nil, options, nil, nil)
	})
}

func (p *program) Compile(options string, headers fs.FS) error {
	return p.withHeaders(options, headers, func(options []byte) error {
		return p.lib.call(clCompileProgram, p.handle, 0, nil, options, 0, nil, nil, nil, nil)
	})
}

// withHeaders runs a build with the headers in a temporary folder. Unlike embedded headers, that
// needs no separate link step and resolves relative names in the same way on every driver.
func (p *program) withHeaders(options string, headers fs.FS, build func(options []byte) error) error {
	defer keepSignals()()
	files := map[string][]byte{}
	if headers != nil {
		findHeaders(headers, path.Dir(p.name), []byte(p.source), files)
	}
	if len(files) == 0 {
		return build(cString(options))
	}
	folder, err := os.MkdirTemp("", "clove-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	p.headers = folder
	for name, text := range files {
		file := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, text, 0o600); err != nil {
			return err
		}
	}
	options = includeOption(folder) + options
	if dir := path.Dir(p.name); dir != "." && fs.ValidPath(dir) {
		if err := os.MkdirAll(filepath.Join(folder, dir), 0o700); err != nil {
			return err
		}
		options = includeOption(filepath.Join(folder, dir)) + options
	}
	return build(cString(options))
}

func includeOption(folder string) string {
	if strings.Contains(folder, " ") {
		return `-I "` + folder + `" `
	}
	return "-I " + folder + " "
}

// findHeaders collects every file that text, which is in dir, could include.
func findHeaders(headers fs.FS, dir string, text []byte, files map[string][]byte) {
	directive := regexp.MustCompile(`#\s*(?:include|define\s+\w+|(?:el)?if[^"<\n]*)\s*["<]([^">\n]+)[">]`)
	for _, match := range directive.FindAllSubmatch(text, -1) {
		for _, name := range []string{path.Join(dir, string(match[1])), path.Clean(string(match[1]))} {
			if _, seen := files[name]; seen || !filepath.IsLocal(name) {
				continue
			}
			if header, err := fs.ReadFile(headers, name); err == nil {
				files[name] = header
				findHeaders(headers, path.Dir(name), header, files)
			}
		}
	}
}

func (p *program) BuildInfo(device driver.Device, name driver.Param) ([]byte, error) {
	answer, err := p.lib.query(clGetProgramBuildInfo, p.handle, handleOf(device), name)
	if name != driver.ProgramBuildLog {
		return answer, err
	}
	// NVIDIA's diagnostics ignore the #line that the source starts with, and the one after its macros.
	macros, _, found := strings.Cut(p.source, "\n#line 1\n")
	prelude := strings.Count(macros, "\n") + 3 // lines, with those two
	answer = regexp.MustCompile(`<kernel>:\d+`).ReplaceAllFunc(answer, func(place []byte) []byte {
		line, _ := strconv.Atoi(string(place[len("<kernel>:"):]))
		if found && line > prelude {
			return fmt.Appendf(nil, "%s:%d", p.name, line-prelude)
		}
		return fmt.Appendf(nil, "%s:%d", p.name, line-1)
	})
	if p.headers != "" {
		answer = bytes.ReplaceAll(answer, []byte(p.headers+string(filepath.Separator)), nil)
	}
	return answer, err
}

func (p *program) Binaries() ([][]byte, error) {
	defer keepSignals()()
	sizes, err := p.Info(driver.ProgramBinarySizes)
	if err != nil {
		return nil, err
	}
	binaries := make([][]byte, len(sizes)/8)
	for i := range binaries {
		binaries[i] = make([]byte, binary.NativeEndian.Uint64(sizes[8*i:]))
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	addresses, _ := pinAll(&pinner, binaries)
	return binaries, p.lib.call(clGetProgramInfo, p.handle, driver.ProgramBinaries, len(sizes), addresses, nil)
}
