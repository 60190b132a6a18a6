//go:build mpi

// Mpi spreads heat over a plate that is split among the ranks of an MPI job. Each rank has a device
// of its own, and moves the columns along its borders by rectangular transfers.
//
//	go build -tags mpi ./examples/mpi
//	mpirun -n 2 --bind-to core ./mpi [-size 1024] [-steps 200]
//
// It needs cgo and an MPI library, such as Debian's libopenmpi-dev. The built-in device uses only
// the cores that a rank is bound to, so ranks on one machine do not compete.
package main

/*
#cgo pkg-config: mpi-c
#include <mpi.h>

static MPI_Comm world(void) { return MPI_COMM_WORLD; }
static MPI_Datatype floats(void) { return MPI_FLOAT; }
static MPI_Status *no_status(void) { return MPI_STATUS_IGNORE; }
*/
import "C"

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"unsafe"

	"github.com/clove-cl/clove/cl"
)

const source = `
kernel void relax(global const float *now, global float *next, int width)
{
    int at = get_global_id(1) * width + get_global_id(0);
    next[at] = 0.25f * ((now[at - 1] + now[at + 1]) + (now[at - width] + now[at + width]));
}`

// Only the main thread calls MPI, whose default is to abort the job on any error.
func init() { runtime.LockOSThread() }

func main() {
	size, steps := flag.Int("size", 1024, "cells along each side"), flag.Int("steps", 200, "steps to run")
	flag.Parse()
	var level, rank, ranks C.int
	C.MPI_Init_thread(nil, nil, C.MPI_THREAD_FUNNELED, &level)
	C.MPI_Comm_rank(C.world(), &rank)
	C.MPI_Comm_size(C.world(), &ranks)
	if err := run(int(rank), int(ranks), *size, *steps); err != nil {
		fmt.Fprintf(os.Stderr, "rank %d: %v\n", rank, err)
		C.MPI_Abort(C.world(), 1)
	}
	C.MPI_Finalize()
}

func run(rank, ranks, size, steps int) error {
	if size < ranks+2 {
		return fmt.Errorf("a plate of size %d is too small for %d ranks", size, ranks)
	}
	q, err := cl.Open()
	if err != nil {
		return err
	}
	defer q.Close()
	fmt.Printf("rank %d has %d compute units of %v\n", rank, q.Device().Info().ComputeUnits, q.Device())

	// The rank's strip has one more column on each side: a halo, or the plate's edge.
	plate := make([]float32, size*size)
	for x := range size {
		plate[x] = float32(100 + x%7)
	}
	lo, hi := (size-2)*rank/ranks, (size-2)*(rank+1)/ranks+2
	neighbours := [2]C.int{C.MPI_PROC_NULL, C.MPI_PROC_NULL}
	if rank > 0 {
		neighbours[0] = C.int(rank - 1)
	}
	if rank < ranks-1 {
		neighbours[1] = C.int(rank + 1)
	}
	mine := make([]float32, size*size)
	if err := simulate(q, cl.ViewOf(plate, size, size).Cols(lo, hi), cl.ViewOf(mine, size, size).Cols(lo+1, hi-1), neighbours, steps); err != nil {
		return err
	}
	// Each cell is zero in all ranks but one, so the sum is exact.
	C.MPI_Reduce(unsafe.Pointer(&mine[0]), unsafe.Pointer(&plate[0]), C.int(len(plate)), C.floats(), C.MPI_SUM, 0, C.world())
	if rank == 0 {
		fmt.Printf("checksum %08x\n", crc32.ChecksumIEEE(unsafe.Slice((*byte)(unsafe.Pointer(&plate[0])), 4*len(plate))))
	}
	return nil
}

// simulate runs some steps on a strip, and reads what lies between its halos into result.
func simulate(q *cl.Queue, start, result cl.View[float32], neighbours [2]C.int, steps int) error {
	ctx := context.Background()
	width, height, _ := start.Size()
	prog, errProg := q.Build(source)
	now, errNow := cl.NewBuffer[float32](q, width*height)
	next, errNext := cl.NewBuffer[float32](q, width*height)
	if err := errors.Join(errProg, errNow, errNext); err != nil {
		return err
	}
	now.Region(width, height).Write(start)
	now.CopyTo(next)
	out, in := make([]float32, height), make([]float32, height)
	for range steps {
		prog.Kernel("relax").Launch(cl.Range(width-2, height-2).Offset(1, 1), now, next, width)
		now, next = next, now
		// Every rank sends its border to the left, and then to the right.
		for side, columns := range [2]struct{ border, halo int }{{1, width - 1}, {width - 2, 0}} {
			column := func(x int) cl.Region[float32] { return now.Region(width, height).Cols(x, x+1) }
			if err := column(columns.border).Read(cl.ViewOf(out, 1, height)).Wait(ctx); err != nil {
				return err
			}
			C.MPI_Sendrecv(unsafe.Pointer(&out[0]), C.int(height), C.floats(), neighbours[side], 0,
				unsafe.Pointer(&in[0]), C.int(height), C.floats(), neighbours[1-side], 0, C.world(), C.no_status())
			if neighbours[1-side] != C.MPI_PROC_NULL {
				column(columns.halo).Write(cl.ViewOf(in, 1, height))
			}
		}
	}
	return now.Region(width, height).Cols(1, width-1).Read(result).Wait(ctx)
}
