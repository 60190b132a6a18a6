// Halo spreads heat over a plate that is split among devices, which exchange the columns along
// their borders by rectangular transfers.
//
//	go run ./examples/halo [-size 1024] [-steps 200] [device ...]
//
// The devices are named as for CLOVE_DEVICE. By default they are the built-in one and the best one.
// Events order the commands, even across drivers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/clove-cl/clove/cl"
	_ "github.com/clove-cl/clove/cl/system"
)

// The range leaves out a strip's outermost cells: its halo, or the plate's edge, which stays as it is.
const source = `
kernel void relax(global const float *now, global float *next, int width)
{
    int at = get_global_id(1) * width + get_global_id(0);
    next[at] = 0.25f * ((now[at - 1] + now[at + 1]) + (now[at - width] + now[at + width]));
}`

// strip is some columns of the plate on one device, with one more on each side.
type strip struct {
	relax         *cl.Kernel
	now, next     *cl.Buffer[float32]
	width, height int
	part          cl.View[float32] // of the plate
	border        [2][]float32     // carry columns to the strip on the right, and back
}

func newStrip(q *cl.Queue, part cl.View[float32]) (*strip, error) {
	width, height, _ := part.Size()
	prog, errProg := q.Build(source)
	now, errNow := cl.NewBuffer[float32](q, width*height)
	next, errNext := cl.NewBuffer[float32](q, width*height)
	if err := errors.Join(errProg, errNow, errNext); err != nil {
		return nil, err
	}
	now.Region(width, height).Write(part)
	now.CopyTo(next)
	border := [2][]float32{make([]float32, height), make([]float32, height)}
	return &strip{relax: prog.Kernel("relax"), now: now, next: next, width: width, height: height, part: part, border: border}, nil
}

func (s *strip) columns(lo, hi int) cl.Region[float32] {
	return s.now.Region(s.width, s.height).Cols(lo, hi)
}

func (s *strip) step() {
	s.relax.Launch(cl.Range(s.width-2, s.height-2).Offset(1, 1), s.now, s.next, s.width)
	s.now, s.next = s.next, s.now
}

// exchange fills the halos between s and its right neighbour.
func (s *strip) exchange(ctx context.Context, right *strip) error {
	out, back := cl.ViewOf(s.border[0], 1, s.height), cl.ViewOf(s.border[1], 1, s.height)
	sent := s.columns(s.width-2, s.width-1).Read(out)
	returned := right.columns(1, 2).Read(back)
	if err := errors.Join(sent.Wait(ctx), returned.Wait(ctx)); err != nil {
		return err
	}
	right.columns(0, 1).Write(out)
	s.columns(s.width-1, s.width).Write(back)
	return nil
}

// simulate runs some steps on a square plate, in place, with a strip for each queue.
func simulate(ctx context.Context, queues []*cl.Queue, plate []float32, size, steps int) error {
	var strips []*strip
	for i, q := range queues {
		lo, hi := (size-2)*i/len(queues), (size-2)*(i+1)/len(queues)+2
		s, err := newStrip(q, cl.ViewOf(plate, size, size).Cols(lo, hi))
		if err != nil {
			return err
		}
		strips = append(strips, s)
	}
	for range steps {
		for _, s := range strips {
			s.step()
		}
		for i, right := range strips[1:] {
			if err := strips[i].exchange(ctx, right); err != nil {
				return err
			}
		}
	}
	for _, q := range queues {
		if err := q.Finish(ctx); err != nil {
			return err
		}
	}
	for _, s := range strips {
		if err := s.columns(1, s.width-1).Read(s.part.Cols(1, s.width-1)).Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// hotEdge returns a cold plate whose top edge is hot.
func hotEdge(size int) []float32 {
	plate := make([]float32, size*size)
	for x := range size {
		plate[x] = float32(100 + x%7)
	}
	return plate
}

func run(selectors []string, size, steps int) (err error) {
	if len(selectors) == 0 {
		selectors = []string{"builtin", ""}
	}
	if size < len(selectors)+2 {
		return fmt.Errorf("a plate of size %d is too small for %d devices", size, len(selectors))
	}
	var queues []*cl.Queue
	defer func() {
		for _, q := range queues {
			err = errors.Join(err, q.Close())
		}
	}()
	for _, selector := range selectors {
		device, err := cl.FindDevice(selector)
		if err != nil {
			return err
		}
		q, err := device.Open()
		if err != nil {
			return err
		}
		fmt.Printf("strip %d on %v\n", len(queues), device)
		queues = append(queues, q)
	}
	plate, began := hotEdge(size), time.Now()
	if err := simulate(context.Background(), queues, plate, size, steps); err != nil {
		return err
	}
	heat := 0.0
	for _, cell := range plate {
		heat += float64(cell)
	}
	fmt.Printf("%d steps in %v; the plate holds %.3f\n", steps, time.Since(began).Round(time.Millisecond), heat)
	return nil
}

func main() {
	size, steps := flag.Int("size", 1024, "cells along each side"), flag.Int("steps", 200, "steps to run")
	flag.Parse()
	if err := run(flag.Args(), *size, *steps); err != nil {
		log.Fatal(err)
	}
}
