package partest

//go:generate go run github.com/clove-cl/clove/cmd/clove gen

// Point is an element that is no number.
type Point struct{ X, Y, Z int32 }

// IsAbove panics if Z is 0.
//
//clove:kernel map
func IsAbove(p Point) bool { return p.Y/p.Z > p.X }

// Scaled has an argument besides the element.
//
//clove:kernel map
func Scaled(p Point, by float32) float32 { return float32(p.X) * by }
