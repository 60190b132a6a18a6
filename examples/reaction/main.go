// Reaction grows a coral pattern by reaction and diffusion, and draws it.
//
//	go run ./examples/reaction [-size 384] [-steps 6000] [-o reaction.png]
//
// It shows the typed wrappers of clove gen, a struct passed by value, an image, and Ctrl-C.
package main

//go:generate go run github.com/clove-cl/clove/cmd/clove gen reaction.cl

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"time"

	"github.com/clove-cl/clove/cl"
	_ "github.com/clove-cl/clove/cl/system"
)

var coral = Recipe{Feed: 0.0545, Kill: 0.062, Diffusion: cl.Float2{0.2, 0.1}}

// seed returns a dish of u with some drops of v.
func seed(size int) []cl.Float2 {
	cells := make([]cl.Float2, size*size)
	for i := range cells {
		cells[i] = cl.Float2{1, 0}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1 + size/16 {
		x, y := random.IntN(size), random.IntN(size)
		for i := range 64 {
			cells[(y+i/8)%size*size+(x+i%8)%size] = cl.Float2{0.5, 0.25}
		}
	}
	return cells
}

// grow returns the cells after some steps, and a picture of them.
func grow(ctx context.Context, q *cl.Queue, size, steps int) ([]cl.Float2, image.Image, error) {
	prog, errProg := BuildReaction(q)
	now, errNow := cl.BufferOf(q, seed(size))
	next, errNext := cl.NewBuffer[cl.Float2](q, size*size)
	canvas, errCanvas := cl.NewImage(q, cl.ImageSpec{Width: size, Height: size})
	if err := errors.Join(errProg, errNow, errNext, errCanvas); err != nil {
		return nil, nil, err
	}
	dish := cl.Range(size, size)
	for range steps {
		prog.React(dish, now, next, coral)
		now, next = next, now
	}
	prog.Paint(dish, now, canvas)
	cells, err := now.Get(ctx)
	if err != nil {
		return nil, nil, err
	}
	picture, err := canvas.Get(ctx)
	return cells, picture, err
}

func run(size, steps int, out string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	q, err := cl.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	began := time.Now()
	_, picture, err := grow(ctx, q, size, steps)
	if err != nil {
		return err
	}
	fmt.Printf("%d steps on %v in %v\n", steps, q.Device(), time.Since(began).Round(time.Millisecond))
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(out, encoded.Bytes(), 0o666)
}

func main() {
	size, steps := flag.Int("size", 384, "cells along each side"), flag.Int("steps", 6000, "steps to run")
	out := flag.String("o", "reaction.png", "the picture to write")
	flag.Parse()
	if err := run(max(*size, 1), *steps, *out); err != nil {
		log.Fatal(err)
	}
}
