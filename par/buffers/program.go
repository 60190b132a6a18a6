package buffers

import (
	"embed"
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/programs"
	"github.com/clove-cl/clove/par"
)

//go:embed kernels
var kernelFiles embed.FS

const (
	groupSize = 256 // work-items, one for each value of a byte
	items     = 15  // of a tile, for each of them; the tile of a sort then fits 32 KiB
	maxGroups = 1024
	maxChunk  = 1 << 30 // elements of a group, so that it may count them in an int
	fan       = 128     // see kernels/reduce.cl
	side      = 64      // see kernels/matrix.cl
)

// source is a file of kernels, and the types that it is built for.
type source struct {
	file              string
	size              int
	isFloat, isSigned bool
	valueSize         int
	isIndirect        bool
}

func sourceFor[T par.Number](file string) source {
	return source{file: file, size: sizeOf[T](), isFloat: T(1)/2 != 0, isSigned: T(0)-1 < 0, valueSize: sizeOf[T]()}
}

// moving returns s for values of that size.
func (s source) moving(size int) source {
	s.valueSize = size
	return s
}

// sumSize is the bytes of the type that sums are kept in. An integer's has at least 32 bits, and no sign.
func (s source) sumSize(hasDoubles bool) int {
	if s.isFloat && hasDoubles {
		return 8
	}
	return max(s.size, 4)
}

func (s source) text(hasDoubles bool) string {
	integer := func(size int) string { return []string{"char", "short", "int", "long"}[bits.TrailingZeros(uint(size))] }
	float := map[int]string{4: "float", 8: "double"}
	element, sum := "u"+integer(s.size), "u"+integer(s.sumSize(hasDoubles))
	if s.isFloat {
		element, sum = float[s.size], float[s.sumSize(hasDoubles)]
	} else if s.isSigned {
		element = integer(s.size)
	}
	word := min(s.valueSize&-s.valueSize, 8)
	text := ""
	for _, macro := range [][2]any{
		{"T", element}, {"U", "u" + integer(s.size)}, {"A", sum}, {"WORD", integer(word)}, {"WORDS", s.valueSize / word},
		{"IS_FLOAT", bit(s.isFloat)}, {"IS_SIGNED", bit(s.isSigned)}, {"INDIRECT", bit(s.isIndirect)}, {"HAS_DOUBLES", bit(hasDoubles)},
		{"GROUP", groupSize}, {"ITEMS", items}, {"FAN", fan}, {"SIDE", side},
	} {
		text += fmt.Sprintf("#define %s %v\n", macro[0], macro[1])
	}
	for _, name := range []string{"common.cl", s.file} {
		part, _ := kernelFiles.ReadFile("kernels/" + name) // the tests build every one
		text += fmt.Sprintf("#line 1 %q\n%s", name, part)
	}
	return text
}

// doubles remembers which devices have float64, since asking a driver takes longer than a small job.
var doubles sync.Map

func (j *job) hasDoubles() bool {
	if j.queue == nil {
		return false
	}
	has, ok := doubles.Load(j.queue.Device())
	if !ok {
		has = j.queue.Device().Info().Double != 0
		doubles.Store(j.queue.Device(), has)
	}
	return has.(bool)
}

func (j *job) needDoubles() {
	if j.err == nil && !j.hasDoubles() {
		j.fail(fmt.Errorf("float64 on %s: %w", j.queue.Device(), errors.ErrUnsupported))
	}
}

func (j *job) build(s source) (*cl.Program, error) {
	hasDoubles := j.hasDoubles()
	return programs.Get(j.queue, s, func(q *cl.Queue) (*cl.Program, error) { return q.Build(s.text(hasDoubles), cl.Flags("-w")) })
}

// launch runs so many groups of a kernel. An int is a long, and a buffer that is nil or empty is null.
func (j *job) launch(s source, kernel string, groups int, args ...any) {
	if s.isFloat && s.size == 8 {
		j.needDoubles()
	}
	if j.err != nil || groups == 0 {
		return
	}
	program, err := j.build(s)
	if j.err = err; err != nil {
		return
	}
	for i, arg := range args {
		if n, ok := arg.(int); ok {
			args[i] = int64(n)
		} else if b, ok := arg.(*memory); ok && length(b) == 0 {
			args[i] = nil
		}
	}
	j.last = program.Kernel(kernel).On(j.queue).Launch(cl.Range(groups*groupSize).Group(groupSize).After(j.after()...), args...)
}

// chunks cuts n elements into whole tiles for each group. It depends on nothing else, and so nor do sums of floats.
func chunks(n int) (groups, chunk int) {
	const tile = groupSize * items
	chunk = max(ceilDiv(min(ceilDiv(n, maxGroups), maxChunk), tile), 1) * tile
	return ceilDiv(n, chunk), chunk
}

func groupsFor(n int) int {
	groups, _ := chunks(n)
	return groups
}

// over runs a kernel on the chunks of n elements.
func (j *job) over(s source, kernel string, n int, args ...any) {
	groups, chunk := chunks(n)
	j.launch(s, kernel, groups, append([]any{n, chunk}, args...)...)
}

// spread is over with a work-item for each element, for a kernel that does much with one.
func (j *job) spread(s source, kernel string, n int, args ...any) {
	const mostGroups = 1 << 20
	chunk := max(ceilDiv(n, mostGroups), groupSize)
	j.launch(s, kernel, ceilDiv(n, chunk), append([]any{n, chunk}, args...)...)
}
