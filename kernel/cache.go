package kernel

import (
	"fmt"
	"slices"
	"sync"

	"github.com/clove-cl/clove/cl"
)

// queues holds a kernel's programs, the most recently used first.
type queues struct {
	lock  sync.Mutex
	built []built
}

type built struct {
	queue *cl.Queue
	key   string
	code  *cl.Program
}

func (s *queues) build(p *program, q *cl.Queue, m mode, proofs []byte) (code *cl.Program, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	key := fmt.Sprint(p.Entry, m, string(proofs))
	if i := slices.IndexFunc(s.built, func(b built) bool { return b.queue == q && b.key == key }); i >= 0 {
		code = s.built[i].code
		s.built = slices.Delete(s.built, i, i+1)
	} else if code, err = q.Build(p.text(m, true, proofs), cl.Flags(p.options()), cl.Unchecked()); err != nil { // it has Go's own checks
		return nil, fmt.Errorf("kernel %s does not compile for %s: %w", p.Name, q.Device(), err)
	}
	// The collector frees a program that falls off the end, and with it a queue that was dropped.
	s.built = slices.Insert(s.built[:min(len(s.built), maxVariants-1)], 0, built{q, key, code})
	return code, nil
}
