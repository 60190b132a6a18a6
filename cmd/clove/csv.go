package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
	"github.com/clove-cl/clove/internal/gotype"
)

// row is a record of a CSV file.
type row struct {
	line  int
	cells []string
}

// readRows returns the rows up to the last that is not empty.
func readRows(data []byte) (rows []row, err error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not text in UTF-8; save it as that")
	}
	data = []byte(strings.NewReplacer("\ufeff", "", "\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data)))
	r := csv.NewReader(bytes.NewReader(data))
	r.FieldsPerRecord = -1
	// No number holds one of these, and the last line is no header.
	text := bytes.TrimRight(data, " \n")
	last := text[bytes.LastIndexByte(text, '\n')+1:]
	if i := bytes.IndexAny(last, ";\t"); i >= 0 {
		r.Comma = rune(last[i])
	}
	r.TrimLeadingSpace = r.Comma != '\t'
	for filled := 0; ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return tidy(rows[:filled]), nil
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		if rows = append(rows, row{line, cells}); strings.TrimSpace(strings.Join(cells, "")) != "" {
			filled = len(rows)
		}
	}
}

// tidy drops lines of spaces from a table, and the empty column after a separator that ends each line.
// In a list, such a line is a number that is missing.
func tidy(rows []row) []row {
	isBlank := func(cell string) bool { return strings.TrimSpace(cell) == "" }
	if len(rows) == 0 || len(rows[len(rows)-1].cells) == 1 {
		return rows
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) == 1 && isBlank(r.cells[0]) })
	if !slices.ContainsFunc(rows, func(r row) bool { return !isBlank(r.cells[len(r.cells)-1]) }) {
		for i, r := range rows {
			rows[i].cells = r.cells[:len(r.cells)-1]
		}
	}
	return rows
}

// isName reports whether a cell can be a column's name, and no attempt at a number.
func isName(cell string) bool {
	_, err := npy.ParseValue(cell)
	cell = strings.ToLower(strings.TrimSpace(cell))
	isMissing := slices.Contains([]string{"na", "n/a", "#n/a", "null", "none"}, cell)
	return err != nil && !isMissing && strings.IndexFunc(strings.TrimLeft(cell, "#_ "), unicode.IsLetter) == 0
}

// isHeader reports whether a row has a name, and neither a number nor an empty cell.
func isHeader(cells []string) bool {
	isData := func(cell string) bool {
		_, err := npy.ParseValue(cell)
		return err == nil || strings.TrimSpace(cell) == ""
	}
	return slices.ContainsFunc(cells, isName) && !slices.ContainsFunc(cells, isData)
}

// checkColumns refuses a name that the parameter's struct has at another place.
func (p *parameter) checkColumns(names []string) error {
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	fields := fieldNames(p.element)
	if at, _, found := gotype.Misplaced(names, fields); found && p.element.Record && len(names) == len(fields) {
		return fmt.Errorf("column %d is %q, but the fields are in the order %.200s", at+1, names[at], fmt.Sprintf("%q", fields))
	}
	return nil
}

// decodeCSV reads a table of numbers, below a row of names if it has one.
func (p *parameter) decodeCSV(data []byte) error {
	rows, err := readRows(data)
	if err != nil {
		return err
	}
	for _, r := range rows {
		if first := rows[0]; len(r.cells) != len(first.cells) {
			return fmt.Errorf("line %d has %d columns, and line %d has %d", r.line, len(r.cells), first.line, len(first.cells))
		}
	}
	for i := 1; i < len(rows); i++ {
		if next := rows[i-1].line + 1; len(rows[i].cells) == 1 && rows[i].line > next { // the reader skips such a line
			return fmt.Errorf("line %d is empty, which in one column may be a number that is missing; fill it or delete it", next)
		}
	}
	if len(rows) > 0 && isHeader(rows[0].cells) {
		if err := p.checkColumns(rows[0].cells); err != nil {
			return err
		}
		rows = rows[1:]
	}
	if len(rows) == 0 {
		return errors.New("it has no numbers")
	}
	shape := []int{len(rows), len(rows[0].cells)}
	if p.Type.Kind.IsImage() && imageDimensions(p.Type.Kind) == 2 {
		p.element = npy.Scalar(p.element.Fields[0].Number)
	} else if slices.Contains(shape, 1) {
		shape = []int{shape[0] * shape[1]}
	}
	if shape, err = fold(shape, p.element.Numbers()); err != nil {
		return err
	}
	p.array = &npy.Array{Type: p.element, Shape: shape, Data: make([]byte, len(rows)*len(rows[0].cells)/p.element.Numbers()*p.element.Size)}
	cursor := p.array.Cursor()
	for _, r := range rows {
		for column, cell := range r.cells {
			v, err := npy.ParseValue(cell)
			if err == nil {
				err = cursor.Store(v)
			}
			if err != nil {
				return fmt.Errorf("line %d, column %d: %w%s", r.line, column+1, err, hint(cell))
			}
		}
	}
	return nil
}

// hint says what to do about a cell that is no number, if that can be told.
func hint(cell string) string {
	switch {
	case isName(cell):
		return "; only the first line may hold names, and then one for each column"
	case strings.Contains(cell, ","):
		return "; write a decimal point, and no commas between thousands"
	}
	return ""
}

// encodeCSV has a line for each row of a table, or for each element of a list.
func encodeCSV(a *npy.Array) ([]byte, error) {
	columns := a.Type.Numbers()
	if len(a.Shape) > 1 {
		columns *= a.Shape[len(a.Shape)-1]
	}
	var file bytes.Buffer
	w, cursor, cells := csv.NewWriter(&file), a.Cursor(), make([]string, columns)
	for range a.Len() * a.Type.Numbers() / max(columns, 1) {
		for i := range cells {
			number, place := cursor.Next()
			cells[i] = number.Format(number.Load(place))
		}
		if err := w.Write(cells); err != nil {
			return nil, err
		}
	}
	w.Flush()
	return file.Bytes(), w.Error()
}
