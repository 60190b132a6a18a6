package token

import "hash/maphash"

// Sym is an interned spelling. Syms are small and dense, so that they can index slices.
// The empty spelling is 0.
type Sym uint32

// Table interns spellings. Only Intern changes it.
type Table struct {
	names []string
	slots []Sym // open addressing, at most half full: a fifth of a map's memory, which a cold build feels
	seed  maphash.Seed
}

// NewTable returns a table in which reserved[i] is Sym(i+1), so that keywords can be constants.
// They must be distinct and not empty.
func NewTable(reserved ...string) *Table {
	const room = 256 // for a small program
	t := &Table{make([]string, 1, room), make([]Sym, 2*room), maphash.MakeSeed()}
	for _, name := range reserved {
		t.Intern(name)
	}
	return t
}

// slot returns where name's Sym is, or would go.
func (t *Table) slot(name string) *Sym {
	for i := maphash.String(t.seed, name); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == 0 || t.names[*slot] == name {
			return slot
		}
	}
}

// Intern returns name's Sym, adding it if it is new.
func (t *Table) Intern(name string) Sym {
	slot := t.slot(name)
	if *slot != 0 || name == "" {
		return *slot
	}
	sym := Sym(len(t.names))
	*slot, t.names = sym, append(t.names, name)
	if 2*len(t.names) > len(t.slots) {
		t.slots = make([]Sym, 2*len(t.slots))
		for i, name := range t.names {
			*t.slot(name) = Sym(i)
		}
	}
	return sym
}

// Lookup returns name's Sym, or 0 if it has none.
func (t *Table) Lookup(name string) Sym { return *t.slot(name) }

// Name returns sym's spelling.
func (t *Table) Name(sym Sym) string { return t.names[sym] }

// Len returns one more than the highest Sym.
func (t *Table) Len() int { return len(t.names) }

// Text returns the spelling of any token.
func (t *Table) Text(tok Token) string {
	switch {
	case tok.Sym != 0:
		return t.names[tok.Sym]
	case tok.Flags&Digraph != 0:
		return digraphs[tok.Kind]
	}
	return tok.Kind.String()
}
