package cl_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func BenchmarkCommands(b *testing.B) {
	for _, d := range devices(b) {
		q := must(d.Open())
		k, out, items := kernel(q, "iota"), must(cl.NewBuffer[int32](q, 1<<20)), cl.Range(64)
		small, data := out.Slice(0, 1024), make([]int32, out.Len())
		cancellable, cancel := context.WithCancel(ctx)
		builds := 0
		for _, c := range []struct {
			name string
			do   func() error
		}{
			{"launch and wait", func() error { return k.Launch(items, out, 1).Wait(ctx) }},
			{"launch and cancellable wait", func() error { return k.Launch(items, out, 1).Wait(cancellable) }},
			{"100 launches", func() error {
				for range 100 {
					k.Enqueue(items, out, 1)
				}
				return q.Finish(ctx)
			}},
			{"write 4 KiB", func() error { return small.Write(data[:1024]).Wait(ctx) }},
			{"write 4 MiB", func() error { return out.Write(data).Wait(ctx) }},
			{"first result", func() error {
				builds++
				prog := must(q.Build(kernelSource + fmt.Sprint("// ", builds%2)))
				defer prog.Close()
				return prog.Kernel("iota").Launch(items, out, 1).Wait(ctx)
			}},
		} {
			b.Run(d.Platform().String()+"/"+c.name, func(b *testing.B) {
				check(b, c.do())
				b.ReportAllocs()
				for b.Loop() {
					if err := c.do(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		cancel()
		check(b, q.Close())
	}
}
