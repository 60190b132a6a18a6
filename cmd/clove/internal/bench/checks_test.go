package bench

import (
	"math"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
)

// BenchmarkChecks gives what the checks cost, as a ratio to the same workloads without them. Each run
// follows a tiny one, so no size is compiled in. Give it -benchtime 1x.
func BenchmarkChecks(b *testing.B) {
	const rounds = 6
	var runs, firsts, worst float64
	for _, w := range workloads {
		tiny, whole := Options{Small: true}.newJob(w.prepare), Options{}.newJob(w.prepare)
		first, best := [2]time.Duration{time.Hour, time.Hour}, [2]time.Duration{time.Hour, time.Hour}
		for range rounds {
			for i, option := range []cl.BuildOption{{}, cl.Unchecked()} {
				began, fastest := alternate(b, w.name, option, tiny, whole)
				first[i], best[i] = min(first[i], began), min(best[i], fastest)
			}
		}
		run, late := float64(best[0])/float64(best[1]), float64(first[0])/float64(first[1])
		b.Logf("%-18s %.2f, and %.2f to the first result", w.name, run, late)
		runs, firsts, worst = runs+math.Log(run), firsts+math.Log(late), max(worst, run)
	}
	b.ReportMetric(math.Exp(runs/float64(len(workloads))), "x-geomean")
	b.ReportMetric(worst, "x-worst")
	b.ReportMetric(math.Exp(firsts/float64(len(workloads))), "x-first-result")
}

func alternate(b *testing.B, file string, option cl.BuildOption, jobs ...*job) (first, best time.Duration) {
	ok := func(err error) {
		if err != nil {
			b.Fatal(file, err)
		}
	}
	d, err := cl.FindDevice("builtin")
	ok(err)
	q, err := d.Open()
	ok(err)
	defer q.Close()
	args := make([][][]any, len(jobs))
	for i, j := range jobs {
		args[i], _, err = j.upload(q)
		ok(err)
	}
	began := time.Now()
	prog, err := q.BuildFile(kernels, "kernels/"+file+".cl", option)
	ok(err)
	for best = time.Hour; time.Since(began) < time.Second/4 || best == time.Hour; {
		var start time.Time
		for i, j := range jobs {
			start = time.Now()
			for k, l := range j.launches {
				prog.Kernel(l.kernel).Enqueue(l.extent, args[i][k]...)
			}
			ok(q.Finish(b.Context()))
		}
		if first == 0 {
			first = time.Since(began)
		} else {
			best = min(best, time.Since(start))
		}
	}
	return first, best
}
