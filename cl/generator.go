//go:build clove_generator

package cl

// Nothing builds this file, but go mod tidy, go get and go mod vendor read it. So a module that imports
// cl has in its go.sum what "go run github.com/clove-cl/clove/cmd/clove gen" needs, and links none of it.
import _ "github.com/clove-cl/clove/cmd/clove"
