package widen

// pending is a set of blocks that the gang has yet to go through; nil is the empty one. A switch makes
// as many sets as it has cases, each nearly the last, so they are treaps that share their nodes.
type pending struct {
	id             int32
	earlier, later *pending
}

// priority mixes an id's bits, one to one, so that a set has one shape and that is shallow.
func (p *pending) priority() uint32 {
	x := uint32(p.id) * 0x9e3779b1
	return (x ^ x>>15) * 0x85ebca6b
}

func (p *pending) with(id int32) *pending { return p.union(&pending{id: id}) }

func (p *pending) union(q *pending) *pending {
	switch {
	case p == nil || p == q:
		return q
	case q == nil:
		return p
	case p.priority() < q.priority():
		p, q = q, p
	}
	earlier, later := q.split(p.id)
	return p.between(p.earlier.union(earlier), p.later.union(later))
}

// split leaves id itself out.
func (p *pending) split(id int32) (earlier, later *pending) {
	switch {
	case p == nil:
		return nil, nil
	case id < p.id:
		earlier, later = p.earlier.split(id)
		return earlier, p.between(later, p.later)
	case id > p.id:
		earlier, later = p.later.split(id)
		return p.between(p.earlier, earlier), later
	}
	return p.earlier, p.later
}

// between is p's own block between two sets.
func (p *pending) between(earlier, later *pending) *pending {
	if earlier == p.earlier && later == p.later {
		return p
	}
	return &pending{p.id, earlier, later}
}

// first gives the earliest block of a set that has any, and the rest.
func (p *pending) first() (int32, *pending) {
	if p.earlier == nil {
		return p.id, p.later
	}
	id, rest := p.earlier.first()
	return id, p.between(rest, p.later)
}
