//go:build clove_generator

// Package clove makes "go get github.com/clove-cl/clove" fetch what clove gen needs. See cl/generator.go.
package clove

import _ "github.com/clove-cl/clove/cmd/clove"
