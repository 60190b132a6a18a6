// Mandelbrot draws the set with a kernel that is written in Go, and times that beside the plain loop.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"time"
)

//go:generate go run github.com/clove-cl/clove/cmd/clove gen

const maxTrips = 255

// shade sets one pixel by how long its point takes to escape.
//
//clove:kernel 2d
func shade(x, y int, picture *image.Gray) {
	step := 2.5 / float32(picture.Rect.Dy())
	cr, ci := float32(x)*step-2.3, float32(y)*step-1.25
	var zr, zi float32
	var trips int32
	for ; trips < maxTrips && zr*zr+zi*zi < 4; trips++ {
		zr, zi = zr*zr-zi*zi+cr, 2*zr*zi+ci
	}
	picture.Pix[y*picture.Stride+x] = uint8(min(trips%maxTrips*8, 255))
}

func main() {
	output := flag.String("o", "mandelbrot.png", "the `file` to write")
	flag.Parse()
	const width, height = 1600, 1200
	picture := image.NewGray(image.Rect(0, 0, width, height))

	start := time.Now()
	for y := range height {
		for x := range width {
			shade(x, y, picture)
		}
	}
	fmt.Println("the loop:", time.Since(start).Round(time.Millisecond))

	for _, call := range []string{"the kernel, which compiles first:", "the kernel again:"} {
		start = time.Now()
		if err := runShade(context.Background(), width, height, picture); err != nil {
			log.Fatal(err)
		}
		fmt.Println(call, time.Since(start).Round(100*time.Microsecond))
	}
	if err := save(*output, picture); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *output)
}

func save(path string, picture image.Image) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}
