// Package bench measures devices on kernels written as GPU programmers write them.
//
// A workload is a file in kernels and a Go function, which makes its data and its launches and
// computes the right result without OpenCL. A device's time is its best over several runs, from the
// first enqueue until the queue is empty. Its results are checked after the first run and the last.
package bench

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/clove-cl/clove/cl"
)

//go:embed kernels
var kernels embed.FS

type workload struct {
	name, field string
	prepare     func(*job)
}

var workloads = []workload{
	{"life", "simulation", life},
	{"lattice_boltzmann", "simulation", latticeBoltzmann},
	{"lennard_jones", "simulation", lennardJones},
	{"random_walk", "simulation", randomWalk},
	{"lorenz", "simulation", lorenz},
	{"seismic", "simulation", seismic},
	{"fir", "signals", fir},
	{"fft", "signals", fft},
	{"biquad", "signals", biquad},
	{"dct", "signals", dct},
	{"sobel", "images", sobel},
	{"median", "images", median},
	{"bilateral", "images", bilateral},
	{"nv12", "images", nv12},
	{"stereo", "images", stereo},
	{"convolution", "learning", convolution},
	{"softmax", "learning", softmax},
	{"gelu", "learning", gelu},
	{"quantised", "learning", quantised},
	{"forest", "learning", forest},
	{"binary_search", "search", binarySearch},
	{"hash_join", "search", hashJoin},
	{"hamming", "search", hamming},
	{"shortest_paths", "search", shortestPaths},
	{"substring", "strings", substring},
	{"edit_distance", "strings", editDistance},
	{"base64", "strings", encodeBase64},
	{"crc32", "strings", checksums},
}

// Names returns the names of the workloads and of their fields.
func Names() (names []string) {
	for _, w := range workloads {
		if !slices.Contains(names, w.field) {
			names = append(names, w.field)
		}
		names = append(names, w.name)
	}
	return names
}

// Options says what to measure.
type Options struct {
	Devices  []*cl.Device // the first is compared with the others
	Only     []string     // workloads or fields, or none for all
	Rounds   int          // in which the devices take turns
	Small    bool         // tiny sizes, run once: this checks results, and its times mean little
	Progress func(name string)
}

// Run measures. A device that fails a workload has that noted in the report.
func Run(ctx context.Context, o Options) (*Report, error) {
	for _, name := range o.Only {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no workload %q, only %s", name, strings.Join(Names(), ", "))
		}
	}
	report := &Report{Small: o.Small}
	o.Progress("bandwidth and peak")
	report.Devices = o.limits(ctx)
	for _, w := range workloads {
		if len(o.Only) > 0 && !slices.Contains(o.Only, w.name) && !slices.Contains(o.Only, w.field) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		o.Progress(w.name)
		j := o.newJob(w.prepare)
		row := Row{Name: w.name, Field: w.field, Results: o.compare(ctx, w.name, j)}
		for _, a := range j.arrays {
			row.Bytes += a.bytes()
		}
		report.Rows = append(report.Rows, row)
	}
	if !o.Small {
		report.summarise()
	}
	return report, ctx.Err()
}

func (o Options) newJob(prepare func(*job)) *job {
	j := &job{Rand: rand.New(rand.NewPCG(1, 2)), small: o.Small}
	prepare(j)
	return j
}

// limits measures each device's bandwidth and its peak rate of multiply-adds.
func (o Options) limits(ctx context.Context) []Device {
	devices := make([]Device, len(o.Devices))
	n := 0
	for i, r := range o.compare(ctx, "limits", o.newJob(func(j *job) {
		n = j.size(1<<25, 64)
		data := generate(n, func(i int) float32 { return float32(i) })
		j.launch("copy", cl.Range(n/4), input(j, data), output(j, data, 0))
	})) {
		devices[i] = Device{Name: o.Devices[i].String(), Platform: o.Devices[i].Platform().String(), GBPerSecond: r.rate(8 * n)}
	}
	rounds := 0
	for kernel, width := range map[string]int{"peak_float": 1, "peak_float16": 16} {
		for i, r := range o.compare(ctx, "limits", o.newJob(func(j *job) {
			n, rounds = j.size(1<<20, 1024), j.size(256, 32)
			// PoCL overflows its stack in the groups that it would choose.
			j.launch(kernel, cl.Range(n/width).Group(64), input(j, j.floats(n, 0, 1)), output(j, slices.Repeat([]float32{12}, n), 1e-3), 0.5, rounds)
		})) {
			devices[i].GFLOPS = max(devices[i].GFLOPS, r.rate(2*12*n*rounds))
		}
	}
	return devices
}

// compare runs a job on each device in turn, and keeps each one's best time.
func (o Options) compare(ctx context.Context, file string, j *job) []Result {
	results := make([]Result, len(o.Devices))
	for round := range max(o.Rounds, 1) {
		for i, d := range o.Devices {
			if results[i].Error != "" {
				continue
			}
			switch first, best, err := measure(ctx, d, file, j); {
			case err != nil:
				results[i] = Result{Error: err.Error()}
			case round == 0:
				results[i] = Result{Seconds: best.Seconds(), FirstSeconds: first.Seconds()}
			default:
				results[i].Seconds = min(results[i].Seconds, best.Seconds())
			}
		}
	}
	return results
}

// measure returns the time from the source to the first result, and the best time of a later run.
func measure(ctx context.Context, d *cl.Device, file string, j *job) (first, best time.Duration, err error) {
	c, err := cl.NewContext(d)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	q, err := c.NewQueue(d)
	if err != nil {
		return 0, 0, err
	}
	args, check, err := j.upload(q)
	if err != nil {
		return 0, 0, err
	}
	began := time.Now()
	prog, err := q.BuildFile(kernels, "kernels/"+file+".cl")
	if err != nil {
		return 0, 0, err
	}
	run := func() error {
		for i, l := range j.launches {
			prog.Kernel(l.kernel).Enqueue(l.extent, args[i]...)
		}
		return q.Finish(ctx)
	}
	err = run()
	if first = time.Since(began); err != nil {
		return 0, 0, err
	}
	if err := check(ctx); err != nil {
		return 0, 0, err
	}
	if best, err = fastest(run, j.small); err != nil {
		return 0, 0, err
	}
	return first, best, check(ctx)
}

// fastest returns the best time of three runs or a quarter of a second, whichever is more.
func fastest(run func() error, once bool) (best time.Duration, err error) {
	var times []time.Duration
	for began, more := time.Now(), true; more && err == nil; {
		start := time.Now()
		err = run()
		times = append(times, max(time.Since(start), 1))
		more = !once && (len(times) < 3 || time.Since(began) < time.Second/4)
	}
	return slices.Min(times), err
}

// upload returns the arguments of each launch on q, and the way to check the outputs.
func (j *job) upload(q *cl.Queue) (args [][]any, check func(context.Context) error, err error) {
	buffers := map[anyArray]cl.Memory{}
	checks := make([]func(context.Context) error, len(j.arrays))
	for i, a := range j.arrays {
		if buffers[a], checks[i], err = a.upload(q); err != nil {
			return nil, nil, err
		}
	}
	for _, l := range j.launches {
		args = append(args, generate(len(l.args), func(i int) any {
			if a, ok := l.args[i].(anyArray); ok {
				return buffers[a]
			}
			return l.args[i]
		}))
	}
	return args, func(ctx context.Context) error {
		return errors.Join(generate(len(checks), func(i int) error { return checks[i](ctx) })...)
	}, nil
}
