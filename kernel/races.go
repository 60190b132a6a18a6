package kernel

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gotype"
)

var checkedQueue = sync.OnceValues(func() (*cl.Queue, error) {
	d, err := cl.FindDevice("builtin")
	if err != nil {
		return nil, err
	}
	return d.Open()
})

// runChecked runs on the caller's memory through a queue, whose context has the checks of CLOVE_CHECK.
func (p *program) runChecked(ctx context.Context, a *arguments, size [3]int, partials []byte) error {
	q, err := checkedQueue()
	if err != nil {
		return err
	}
	c := &command{program: p, arguments: a, queue: q, size: size, buffers: make([]*rawBuffer, len(p.params))}
	defer c.close()
	for i, e := range a.extents {
		if p.params[i].isMemory() {
			c.buffers[i] = c.own(cl.BufferOver(q, raw(e.bytes())))
		}
	}
	c.partials = c.own(cl.BufferOver(q, raw(partials)))
	return c.submit(false).Wait(ctx)
}

// rawBuffer suits any parameter. The generated code has checked the types.
type rawBuffer = cl.Buffer[gotype.Unchecked]

// finding is an error of the device, in Go's names.
type finding struct {
	text string
	err  error
}

func (f *finding) Error() string { return f.text }
func (f *finding) Unwrap() error { return f.err }

var (
	cPlace = regexp.MustCompile(`(\S+\.go):(\d+):\d+`)
	cName  = regexp.MustCompile(`"(\w+)_\d+"`)
)

// inGoTerms takes the columns and the names of the translation out of an error.
func (p *program) inGoTerms(err error) error {
	text := strings.ReplaceAll(err.Error(), p.Entry, p.Name)
	for _, param := range p.params {
		if param.isMemory() {
			text = strings.ReplaceAll(text, strconv.Quote(param.CName), strconv.Quote(param.Name))
		}
	}
	text = cPlace.ReplaceAllStringFunc(cName.ReplaceAllString(text, `"$1"`), func(place string) string {
		match := cPlace.FindStringSubmatch(place)
		if file, err := url.PathUnescape(match[1]); err == nil {
			return fmt.Sprintf("%s:%s", file, match[2])
		}
		return place
	})
	return &finding{text, err}
}
