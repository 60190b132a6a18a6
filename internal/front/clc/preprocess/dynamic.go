package preprocess

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clove-cl/clove/internal/front/clc/token"
)

// dynamic names a macro that the preprocessor computes.
type dynamic uint8

const (
	currentFile dynamic = iota + 1
	currentFileName
	currentLine
	counter
	includeLevel
	currentDate
	currentTime
	pragmaOperator
	hasInclude // and after it, the queries for Config.Has
)

var dynamicNames = [...]string{
	currentFile: "__FILE__", currentFileName: "__FILE_NAME__", currentLine: "__LINE__", counter: "__COUNTER__", includeLevel: "__INCLUDE_LEVEL__",
	currentDate: "__DATE__", currentTime: "__TIME__", pragmaOperator: "_Pragma",
	hasInclude: "__has_include", "__has_attribute", "__has_builtin", "__has_feature", "__has_extension",
}

// predefined returns the macro that name is before any #define, or nil.
func (p *preprocessor) predefined(name string) *macro {
	if p.Predefined != nil {
		if body, ok := p.Predefined(name); ok {
			return &macro{text: body}
		}
	}
	if i := slices.Index(dynamicNames[:], name); i > 0 {
		return &macro{dynamic: dynamic(i)}
	}
	i, found := slices.BinarySearchFunc(constants[:], name, func(c constant, name string) int {
		return strings.Compare(c.name, name)
	})
	if !found {
		return nil
	}
	m := &macro{text: constants[i].body}
	if params, body, ok := strings.Cut(m.text, " => "); ok {
		m.function, m.text = true, body
		for param := range strings.FieldsSeq(params) {
			m.params = append(m.params, p.table.Intern(param))
		}
	}
	return m
}

// compute pushes the value of a dynamic macro, and reports whether it has one here.
func (p *preprocessor) compute(name token.Token, d dynamic) bool {
	var text string
	switch d {
	case currentFile, currentFileName:
		file := p.log.Files.Position(name.Pos).File
		if d == currentFileName {
			file = filepath.Base(file)
		}
		text = `"` + strings.ReplaceAll(escape(file), "\n", `\n`) + `"`
	case currentLine:
		text = strconv.Itoa(p.log.Files.Position(name.Pos).Line)
	case counter:
		text = strconv.Itoa(p.counter)
		p.counter++
	case includeLevel:
		text = strconv.Itoa(len(p.includers))
	case currentDate:
		text = time.Now().Format(`"Jan _2 2006"`)
	case currentTime:
		text = time.Now().Format(`"15:04:05"`)
	case pragmaOperator:
		return p.pragmaOperator(name)
	default:
		text = truth(p.query(name, d)).n.String()
	}
	p.charge(name.Pos, 16)
	t, _ := p.spell(name.Pos, text)
	setSpace(&t, name)
	p.pending = append(p.pending, t)
	return true
}

// query reads the operand of __has_include or its like, and answers.
func (p *preprocessor) query(name token.Token, d dynamic) (has bool) {
	p.enter(name.Pos)
	defer func() { p.depth-- }()
	ok := p.raw().Kind == token.LParen
	if ok && d == hasInclude {
		header := p.headerName()
		has = header != "" && p.find(name.Pos, header) != nil
	} else if ok {
		t := p.raw()
		ok = t.Kind == token.Ident
		has = ok && p.Has != nil && p.Has(dynamicNames[d], p.table.Text(t))
	}
	if !ok || p.raw().Kind != token.RParen {
		p.errorf(name.Pos, "'%s' needs a name in parentheses", dynamicNames[d])
	}
	return has
}
