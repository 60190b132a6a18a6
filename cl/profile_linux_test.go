//go:build amd64 || (arm64 && !likemacos)

package cl_test

import (
	"bytes"
	"context"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"syscall"
	"testing"

	"github.com/clove-cl/clove/cl"
)

//go:noinline
func launchFromHere(k *cl.Kernel, out *cl.Buffer[int32]) *cl.Event {
	return k.Launch(cl.Range(out.Len()), out)
}

func TestProfilesShowKernelsUnderTheirCaller(t *testing.T) {
	if testing.Short() {
		t.Skip("pprof may have to be built")
	}
	q := openBuiltin(t)
	if strings.Contains(q.Device().String(), "interpreter") {
		t.Skip("there is no machine code")
	}
	k := must(q.Build(`kernel void grind(global int *out) {
		uint x = get_global_id(0);
		for (int i = 0; i < 20000; i++) x = x * x + i;
		out[get_global_id(0)] = x;
	}`)).Kernel("grind")
	out := must(cl.NewBuffer[int32](q, 1<<12))
	check(t, launchFromHere(k, out).Wait(ctx))
	var profile bytes.Buffer
	if pprof.StartCPUProfile(&profile) != nil {
		t.Skip("a profile is being taken")
	}
	// With a context that can end, the waiter does not run the kernel itself.
	pprof.Do(t.Context(), pprof.Labels("tenant", "ours"), func(ctx context.Context) {
		for began := cpuTime(); cpuTime()-began < 4e8; {
			check(t, launchFromHere(k, out).Wait(ctx))
		}
	})
	pprof.StopCPUProfile()
	path := filepath.Join(t.TempDir(), "cpu.pprof")
	check(t, os.WriteFile(path, profile.Bytes(), 0o600))
	pprofTool := exec.Command("go", "tool", "pprof", "-tagfocus=tenant=ours", "-symbolize=none", "-traces", path)
	pprofTool.Env = append(os.Environ(), "GOARCH=", "CGO_ENABLED=")
	traces, err := pprofTool.Output()
	if err != nil {
		t.Skip("pprof does not run:", err)
	}
	found := false
	for trace := range strings.SplitSeq(string(traces), "-----+-----") {
		_, callers, labelled := strings.Cut(trace, "kernel:  grind\n")
		hasFrame := strings.Contains(callers, " kernel grind\n") || version.Compare(runtime.Version(), "go1.27") >= 0
		hasCallers := strings.Contains(callers, "launchFromHere") && strings.Contains(callers, "testing.tRunner")
		found = found || labelled && hasFrame && hasCallers
	}
	if !found || bytes.Contains(traces, []byte("ExternalCode")) {
		t.Errorf("got\n%s", traces)
	}
}

// cpuTime is in nanoseconds.
func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad address
	return usage.Utime.Nano()
}
