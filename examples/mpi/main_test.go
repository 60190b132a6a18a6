package main

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const size, steps = 41, 60

// checksum is that of the whole plate as Go computes it, without its left and right edges.
func checksum() string {
	plate := make([]float32, size*size)
	for x := range size {
		plate[x] = float32(100 + x%7)
	}
	for range steps {
		now := slices.Clone(plate)
		for y := 1; y < size-1; y++ {
			for at := y*size + 1; at < (y+1)*size-1; at++ {
				plate[at] = 0.25 * ((now[at-1] + now[at+1]) + (now[at-size] + now[at+size]))
			}
		}
	}
	plate[0], plate[size-1] = 0, 0
	bytes, _ := binary.Append(nil, binary.NativeEndian, plate)
	return fmt.Sprintf("checksum %08x", crc32.ChecksumIEEE(bytes))
}

func TestPinnedRanksGiveTheOneRankResult(t *testing.T) {
	version, err := exec.Command("mpirun", "--version").Output()
	if err != nil || !strings.Contains(string(version), "Open MPI") || exec.Command("pkg-config", "mpi-c").Run() != nil {
		t.Skip("needs Open MPI with its headers")
	}
	if runtime.NumCPU() < 2 || testing.Short() {
		t.Skip("needs two CPUs, and some seconds")
	}
	program := filepath.Join(t.TempDir(), "mpi")
	build := exec.Command("go", "build", "-tags", "mpi", "-o", program)
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Setenv("CLOVE_THREADS", "")
	for ranks, binding := range map[int]string{1: "none", 2: "hwthread"} {
		output, err := exec.Command("mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "--bind-to", binding, "--mca", "btl", "self,vader",
			"-n", fmt.Sprint(ranks), program, "-size", fmt.Sprint(size), "-steps", fmt.Sprint(steps)).CombinedOutput()
		t.Logf("%s", output)
		if err != nil || !strings.Contains(string(output), checksum()) {
			t.Errorf("%d ranks gave error %v, and should give %s", ranks, err, checksum())
		}
		if ranks == 2 && strings.Count(string(output), "has 1 compute units") != 2 {
			t.Error("a rank that is bound to one CPU uses more")
		}
	}
}
