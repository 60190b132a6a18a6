package cl_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"log"
	"testing/fstest"

	"github.com/clove-cl/clove/cl"
)

func Example() {
	q, err := cl.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()
	prog, err := q.Build(`kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }`)
	if err != nil {
		log.Fatal(err)
	}
	x, err := cl.BufferOf(q, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	prog.Kernel("scale").Launch(cl.Range(x.Len()), x, 2.5)
	fmt.Println(x.Get(context.Background()))
	// Output: [2.5 5 7.5] <nil>
}

// From here on, must stands for the usual check of an error.

func ExampleKernel_Launch_localMemory() {
	q := must(cl.Open())
	defer q.Close()
	reverse := must(q.Build(`kernel void reverse(global int *x, local int *tile) {
		tile[get_local_id(0)] = x[get_global_id(0)];
		barrier(CLK_LOCAL_MEM_FENCE);
		x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
	}`)).Kernel("reverse")
	x := must(cl.BufferOf(q, []int32{1, 2, 3, 4, 5, 6}))
	reverse.Launch(cl.Range(6).Group(3), x, cl.Local[int32](3))
	fmt.Println(must(x.Get(context.Background())))
	// Output: [3 2 1 6 5 4]
}

func ExampleArgError() {
	q := must(cl.Open())
	defer q.Close()
	fill := must(q.Build(`kernel void fill(global int *x, int value) { x[get_global_id(0)] = value; }`)).Kernel("fill")
	x := must(cl.NewBuffer[int32](q, 4))
	fill.Launch(cl.Range(4), x, 0.5)
	_, err := x.Get(context.Background())
	fmt.Println(err)
	fmt.Println(errors.Is(err, cl.ErrInvalidArgValue))
	// Output:
	// kernel fill: argument 2 (value): int takes int32, not float64 (CL_INVALID_ARG_VALUE)
	// true
}

func ExampleRegion() {
	q := must(cl.Open())
	defer q.Close()
	grid := must(cl.BufferOf(q, []int32{
		1, 2, 3, 4,
		5, 6, 7, 8,
		9, 10, 11, 12,
	})).Region(4, 3)
	grid.Cols(0, 1).CopyTo(grid.Cols(3, 4))
	corner := make([]int32, 4)
	err := grid.Crop(image.Rect(2, 1, 4, 3)).Read(cl.ViewOf(corner, 2, 2)).Wait(context.Background())
	fmt.Println(corner, err)
	// Output: [7 5 11 9] <nil>
}

func ExampleBuffer_Map() {
	q := must(cl.Open())
	defer q.Close()
	squares := must(cl.NewBuffer[int32](q, 5))
	err := squares.Map(context.Background(), cl.MapOverwrite, func(data []int32) {
		for i := range data {
			data[i] = int32(i * i)
		}
	})
	fmt.Println(must(squares.Slice(2, 5).Get(context.Background())), err)
	// Output: [4 9 16] <nil>
}

func ExampleImageOf() {
	q := must(cl.Open())
	defer q.Close()
	invert := must(q.Build(`kernel void invert(read_only image2d_t src, sampler_t s, write_only image2d_t dst) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(dst, at, (float4)(1 - read_imagef(src, s, at).xxx, 1));
	}`)).Kernel("invert")
	src := must(cl.ImageOf(q, &image.Gray{Pix: []uint8{0, 55}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}))
	dst := must(cl.NewImage(q, cl.ImageSpec{Width: 2, Height: 1}))
	invert.Launch(cl.Range(2, 1), src, cl.Sampler{}, dst)
	fmt.Println(must(dst.Get(context.Background())).At(1, 0))
	// Output: {200 200 200 255}
}

func ExampleQueue_BuildFile() {
	files := fstest.MapFS{ // or an embed.FS
		"answer.cl": {Data: []byte("#include \"parts.h\"\nkernel void answer(global int *x) { *x = SIX * SEVEN; }")},
		"parts.h":   {Data: []byte("#define SIX 6")},
	}
	q := must(cl.Open())
	defer q.Close()
	x := must(cl.NewBuffer[int32](q, 1))
	must(q.BuildFile(files, "answer.cl", cl.Define("SEVEN", 7))).Kernel("answer").Launch(cl.Range(1), x)
	fmt.Println(must(x.Get(context.Background())))
	// Output: [42]
}

func ExampleUserEvent() {
	q := must(cl.Open())
	defer q.Close()
	ready := q.NewUserEvent()
	filled := must(cl.NewBuffer[int32](q, 4)).Fill(1, ready.Event)
	go ready.Complete()
	<-filled.Done()
	fmt.Println(must(filled.Info()).Status, filled.Err())
	// Output: Complete <nil>
}

func ExampleQueue_Info() {
	q := must(must(cl.FindDevice("builtin")).Open(cl.OutOfOrder))
	defer q.Close()
	info := must(q.Info())
	fmt.Println(info.Properties, info.Properties&cl.Profiling != 0, info.Device.Info().PCI)
	// Output: OutOfOrder|Profiling true <nil>
}
