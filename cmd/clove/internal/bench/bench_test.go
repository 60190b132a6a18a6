package bench

import (
	"encoding/xml"
	"flag"
	"math"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
)

var full = flag.Bool("full", false, "check the workloads at their full sizes")

func TestEveryWorkloadIsRight(t *testing.T) {
	report, err := Run(t.Context(), Options{Devices: cl.Devices(), Small: !*full, Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	if failures := report.Failures(); failures != nil || len(report.Rows) != len(workloads) {
		t.Errorf("%d workloads ran, and these failed:\n%s", len(report.Rows), strings.Join(failures, "\n"))
	}
	if d := report.Devices[0]; d.GBPerSecond == 0 || d.GFLOPS == 0 {
		t.Errorf("the limits were not measured: %+v", d)
	}
}

func TestWrongResultGetsNoTime(t *testing.T) {
	o := Options{Devices: cl.Devices(), Small: true}
	got := o.compare(t.Context(), "limits", o.newJob(func(j *job) {
		j.launch("copy", cl.Range(1), input(j, []float32{1, 2, float32(math.NaN()), 4}), output(j, []float32{1, 2, 3, 4}, 0.5))
	}))
	if want := (Result{Error: "wrong result: element 2 is NaN, not 3"}); got[0] != want {
		t.Errorf("got %+v, want %+v", got[0], want)
	}
}

func TestReport(t *testing.T) {
	r := Report{Devices: []Device{{Name: "ours"}, {Name: "<theirs> & co"}, {Name: "third"}}, Rows: []Row{
		{Name: "one", Results: []Result{{1, 1, ""}, {8, 10, ""}, {9, 30, ""}}},
		{Name: "two", Results: []Result{{2, 1, ""}, {0, 0, "wrong"}, {1, 40, ""}}},
		{Name: "three", Results: []Result{{0, 0, "wrong"}, {1, 1, ""}, {1, 1, ""}}},
	}}
	r.summarise()
	if want := "geomean 2.00x, worst 0.50x; first result 20.0x"; !strings.Contains(r.Table(), want) || len(r.Failures()) != 2 {
		t.Errorf("want %q and two failures in\n%s", want, r.Table())
	}
	var chart struct {
		Text []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(r.Chart()), &chart); err != nil || chart.Text[2] != ": <theirs> & co" {
		t.Errorf("the chart has the texts %q, and error %v", chart.Text, err)
	}
}
