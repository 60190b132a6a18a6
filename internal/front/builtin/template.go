package builtin

import (
	"iter"
	"strconv"
	"strings"
)

const directive = "//@"

// A definition is one function of the library, for all the values of its variables.
type definition struct {
	text      string // from the head to the closing brace
	name      string // may hold variables
	result    string
	params    string
	intrinsic string
	variables []variable
	lanewise  bool
	inline    bool
}

type variable struct {
	letter byte
	list   string
}

// definitions yields those in a file whose name is written as pattern.
func definitions(file, pattern string) iter.Seq[*definition] {
	return func(yield func(*definition) bool) {
		needle := pattern + "("
		for at := 0; ; {
			i := strings.Index(file[at:], needle)
			if i < 0 {
				return
			}
			i += at
			at = i + len(needle)
			line := strings.LastIndexByte(file[:i], '\n') + 1
			if isHead(file[line:]) && nameOf(file[line:]) == pattern && !yield(parseDefinition(file, line)) {
				return
			}
			at += strings.IndexByte(file[at:], '\n')
		}
	}
}

// isHead reports whether a definition starts at this line.
func isHead(line string) bool { return !strings.ContainsRune("\t\n\r /}", rune(line[0])) }

// splitHead returns what comes before the parameters of a head, less any attribute, and the rest.
func splitHead(head string) (before, after string) {
	if strings.HasPrefix(head, "__attribute__") {
		_, head, _ = strings.Cut(head, ")) ")
	}
	before, after, _ = strings.Cut(head, "(")
	return before, after
}

func nameOf(head string) string {
	before, _ := splitHead(head)
	return before[strings.LastIndexAny(before, " *")+1:]
}

func parseDefinition(file string, at int) *definition {
	head, _, _ := strings.Cut(file[at:], "\n")
	d := &definition{text: head, name: nameOf(head)}
	before, after := splitHead(head)
	d.result = before[:len(before)-len(d.name)]
	d.params, after, _ = strings.Cut(after, ")")
	if op, ok := strings.CutPrefix(after, " = "); ok {
		d.intrinsic, _, _ = strings.Cut(op, ";")
	} else if strings.Count(head, "{") != strings.Count(head, "}") {
		d.text = file[at : at+strings.Index(file[at:], "\n}")+2]
	}
	line := at
	for !strings.HasPrefix(file[line:], directive) {
		line = strings.LastIndexByte(file[:line], '@') - 2
	}
	settings, _, _ := strings.Cut(file[line+len(directive):], "\n")
	d.parseSettings(settings)
	return d
}

func (d *definition) parseSettings(settings string) {
	d.variables = make([]variable, 0, strings.Count(settings, "="))
	for word := range strings.SplitSeq(settings, " ") {
		switch word {
		case "lanewise":
			d.lanewise = true
		case "inline":
			d.inline = true
		case "":
		default:
			d.variables = append(d.variables, variable{word[0], word[2:]})
		}
	}
}

func (d *definition) variable(letter byte) *variable {
	for i := range d.variables {
		if d.variables[i].letter == letter {
			return &d.variables[i]
		}
	}
	return nil
}

// narrow reports whether pattern can spell name, and if so leaves the variables in it only the values
// that do. In a name a type is written as $t$N or $d$N.
func (d *definition) narrow(pattern, name string) bool {
	literal, rest, found := strings.Cut(pattern, "$")
	name, ok := strings.CutPrefix(name, literal)
	if !ok || !found {
		return ok && name == ""
	}
	v := d.variable(rest[0] &^ ('a' - 'A'))
	for value := range v.values {
		if tail, ok := strings.CutPrefix(name, spelled(value)); ok && d.narrow(rest[1:], tail) {
			v.list = value
			return true
		}
	}
	return false
}

// spelled is a value as a name holds it.
func spelled(value string) string {
	if value == "1" {
		return ""
	}
	return value
}

// expand replaces the variables in text.
func (d *definition) expand(text string, b binding) string {
	var out strings.Builder
	out.Grow(len(text) + len(text)/2)
	for {
		literal, rest, found := strings.Cut(text, "$")
		out.WriteString(literal)
		if !found {
			return out.String()
		}
		value, size := d.replacement(rest, b)
		out.WriteString(value)
		text = rest[size:]
	}
}

// replacement gives the value of the variable that starts text, and the length of its spelling.
func (d *definition) replacement(text string, b binding) (value string, size int) {
	if text[0] != '[' {
		return d.value(text[0], b), 1
	}
	end := strings.IndexByte(text, ']')
	single, double, _ := strings.Cut(text[1:end], "|")
	if b.t == Double {
		return double, end + 1
	}
	return single, end + 1
}

func (d *definition) value(letter byte, b binding) string {
	switch letter {
	case 't', 'd', 'u', 'i', 'w':
		return b.kind(letter).String()
	case 'T', 'D', 'U', 'I', 'W', 'C':
		return b.kind(letter).String() + lanesSuffix(b.n)
	case 'N':
		return lanesSuffix(b.n)
	case 'M':
		return lanesSuffix(b.m)
	case 'K':
		return strconv.Itoa(int(b.n))
	case 'B':
		return strconv.Itoa(b.t.bits())
	case 'L':
		return kinds[b.t].lowest
	case 'H':
		return kinds[b.t].highest
	case 'A':
		return b.a.String()
	case 'Q':
		return accessName(b.q)
	}
	return d.variable(letter).list
}
