// Package shapes is another package for the sample kernels to call.
package shapes

// Box has fields that only this package can name.
type Box struct {
	sides [2]float32
	Kind  uint8
}

// NewBox returns a box.
func NewBox(kind uint8, width, height float32) Box { return Box{[2]float32{width, height}, kind} }

var (
	densities = [...]struct{ wet, dry float32 }{{1, 0.5}, 2: {dry: 4}, {wet: 8}}
	margins   = []float32{0, 1, 2, 3}
)

// Scale may change between calls.
var Scale float32 = 1

// Mass reads tables that generated code cannot name.
func (b Box) Mass() float32 {
	return (b.sides[0] + margins[b.Kind%4] + b.sides[1]) * densities[b.Kind].dry * Scale
}
