package npy

import "fmt"

// Cursor steps through the numbers of an array, in order.
type Cursor struct {
	array                 *Array
	element, field, index int // element is in bytes
}

// Cursor returns one at the array's first number.
func (a *Array) Cursor() *Cursor { return &Cursor{array: a} }

// Next returns the kind and the place of the next number.
func (c *Cursor) Next() (Number, []byte) {
	t := &c.array.Type
	f := &t.Fields[c.field]
	place := c.array.Data[c.element+f.Offset+c.index*f.Size:]
	if c.index++; c.index == f.Count {
		if c.index, c.field = 0, c.field+1; c.field == len(t.Fields) {
			c.field, c.element = 0, c.element+t.Size
		}
	}
	return f.Number, place
}

// Load returns the next number.
func (c *Cursor) Load() Value {
	n, place := c.Next()
	return n.Load(place)
}

// Store sets the next number.
func (c *Cursor) Store(v Value) error {
	n, place := c.Next()
	return n.Store(place, v)
}

// Convert returns the same numbers, in the same order, as an array of t. The caller sets its shape.
func (a *Array) Convert(t Type) (*Array, error) {
	numbers := a.Len() * a.Type.Numbers()
	if numbers%t.Numbers() != 0 {
		return nil, fmt.Errorf("%d numbers do not make whole elements of %d", numbers, t.Numbers())
	}
	if n, ok := a.Type.dense(); ok && t.isDense(n) {
		return &Array{Type: t, Data: a.Data}, nil
	}
	out := &Array{Type: t, Data: make([]byte, numbers/t.Numbers()*t.Size)}
	return out, a.CopyTo(out)
}

// CopyTo stores a's numbers in an array that has as many.
func (a *Array) CopyTo(out *Array) error {
	if n, ok := a.Type.dense(); ok && out.Type.isDense(n) {
		copy(out.Data, a.Data)
		return nil
	}
	from, to := a.Cursor(), out.Cursor()
	for i := range a.Len() * a.Type.Numbers() {
		if err := to.Store(from.Load()); err != nil {
			return fmt.Errorf("at index %d, %w", i, err)
		}
	}
	return nil
}

// Rounded returns an error for the first of a's numbers that is another in converted, or nil.
func (a *Array) Rounded(converted *Array) error {
	if n, ok := a.Type.dense(); ok && converted.Type.isDense(n) {
		return nil
	}
	from, to := a.Cursor(), converted.Cursor()
	for i := range a.Len() * a.Type.Numbers() {
		if was, is := from.Load(), to.Load(); !was.equal(is) {
			return fmt.Errorf("at index %d, %s is rounded to %s", i, Number{Size: 8}.Format(was), Number{Size: 8}.Format(is))
		}
	}
	return nil
}

// dense reports whether an element is numbers of one kind and nothing else.
func (t Type) dense() (Number, bool) {
	f := t.Fields[0]
	return f.Number, f.Count*f.Size == t.Size
}

func (t Type) isDense(n Number) bool {
	own, ok := t.dense()
	return ok && own == n
}
