package token

// Sym is an interned spelling. Syms are small and dense, so that they can index slices.
// The empty spelling is 0.
type Sym uint32

// Table interns spellings. Only Intern changes it.
type Table struct {
	names []string
	syms  map[string]Sym
}

// NewTable returns a table in which reserved[i] is Sym(i+1), so that keywords can be constants.
// They must be distinct and not empty.
func NewTable(reserved ...string) *Table {
	const room = 256 // for a small program
	t := &Table{make([]string, 1, room+len(reserved)), make(map[string]Sym, room+len(reserved))}
	t.syms[""] = 0
	for _, name := range reserved {
		t.Intern(name)
	}
	return t
}

// Intern returns name's Sym, adding it if it is new.
func (t *Table) Intern(name string) Sym {
	sym, ok := t.syms[name]
	if !ok {
		sym = Sym(len(t.names))
		t.names = append(t.names, name)
		t.syms[name] = sym
	}
	return sym
}

// Lookup returns name's Sym, or 0 if it has none.
func (t *Table) Lookup(name string) Sym { return t.syms[name] }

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
