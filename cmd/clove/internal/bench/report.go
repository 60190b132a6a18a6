package bench

import (
	"fmt"
	"html"
	"math"
	"strings"
	"text/tabwriter"
)

// Report is the outcome of a run. Its ratios say how many times faster the first device is than
// the best of the others, and are 0 where there is nothing to compare.
type Report struct {
	Small        bool // it only checked results, and has no ratios
	Devices      []Device
	Rows         []Row
	Geomean      float64
	Worst        float64
	FirstGeomean float64 // of the times to the first result
}

// Device is a device with its measured limits.
type Device struct {
	Name, Platform string
	GBPerSecond    float64 // read and written, by a kernel that copies
	GFLOPS         float64 // in single precision, counting a multiply-add as two
}

// Row is a workload.
type Row struct {
	Name, Field string
	Bytes       int      // of all its buffers
	Results     []Result // for each device
	Ratio       float64
}

// Result is a workload on one device.
type Result struct {
	Seconds      float64
	FirstSeconds float64 // from the source, with whatever cache the driver keeps
	Error        string  `json:",omitempty"` // the times are then 0
}

// rate returns how many billions a second an amount comes to.
func (r Result) rate(amount int) float64 {
	if r.Seconds == 0 {
		return 0
	}
	return float64(amount) / r.Seconds / 1e9
}

func (row Row) ratio(time func(Result) float64) (ratio float64) {
	for _, other := range row.Results[1:] {
		if own := time(row.Results[0]); own > 0 && time(other) > 0 && (ratio == 0 || time(other)/own < ratio) {
			ratio = time(other) / own
		}
	}
	return ratio
}

func (r *Report) summarise() {
	var logs, firstLogs, count float64
	for i := range r.Rows {
		row := &r.Rows[i]
		if row.Ratio = row.ratio(func(r Result) float64 { return r.Seconds }); row.Ratio == 0 {
			continue
		}
		if count++; count == 1 || row.Ratio < r.Worst {
			r.Worst = row.Ratio
		}
		logs += math.Log(row.Ratio)
		firstLogs += math.Log(row.ratio(func(r Result) float64 { return r.FirstSeconds }))
	}
	if count > 0 {
		r.Geomean, r.FirstGeomean = math.Exp(logs/count), math.Exp(firstLogs/count)
	}
}

// Failures returns what went wrong, with the workload and the device.
func (r *Report) Failures() (failures []string) {
	for _, row := range r.Rows {
		for i, result := range row.Results {
			if result.Error != "" {
				failures = append(failures, fmt.Sprintf("%s on %s (%s): %s", row.Name, r.Devices[i].Name, r.Devices[i].Platform, result.Error))
			}
		}
	}
	return failures
}

// Table returns the report as text.
func (r *Report) Table() string {
	if r.Small {
		return r.verdicts()
	}
	lines := []string{"\tplatform\tdevice\tcopy GB/s\tFMA GFLOP/s"}
	header := "workload"
	for i, d := range r.Devices {
		lines = append(lines, fmt.Sprintf("%c\t%s\t%s\t%.1f\t%.0f", 'A'+i, d.Platform, d.Name, d.GBPerSecond, d.GFLOPS))
		header += fmt.Sprintf("\t%c ms", 'A'+i)
	}
	if header += "\tA GB/s"; len(r.Devices) > 1 {
		header += "\tA vs best other"
	}
	lines = append(lines, "", header)
	for _, row := range r.Rows {
		line := row.Name
		for _, result := range row.Results {
			if result.Error != "" {
				line += "\tfailed"
			} else {
				line += fmt.Sprintf("\t%8.3f", 1000*result.Seconds)
			}
		}
		if line += fmt.Sprintf("\t%6.1f", row.Results[0].rate(row.Bytes)); row.Ratio > 0 {
			line += fmt.Sprintf("\t%6.2fx", row.Ratio)
		}
		lines = append(lines, line)
	}
	if r.Geomean > 0 {
		lines = append(lines, "", fmt.Sprintf("A vs best other: geomean %.2fx, worst %.2fx; first result %.1fx", r.Geomean, r.Worst, r.FirstGeomean))
	}
	return tabulate(lines)
}

// verdicts is the table of a run whose times mean nothing.
func (r *Report) verdicts() string {
	lines, header := []string{"\tplatform\tdevice"}, "workload"
	for i, d := range r.Devices {
		lines = append(lines, fmt.Sprintf("%c\t%s\t%s", 'A'+i, d.Platform, d.Name))
		header += fmt.Sprintf("\t%c", 'A'+i)
	}
	lines = append(lines, "", header)
	for _, row := range r.Rows {
		line := row.Name
		for _, result := range row.Results {
			if result.Error != "" {
				line += "\tfailed"
			} else {
				line += "\tright"
			}
		}
		lines = append(lines, line)
	}
	return tabulate(lines)
}

func tabulate(lines []string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, strings.Join(lines, "\n")) // a Builder never fails
	_ = table.Flush()
	return text.String()
}

// Chart returns an SVG with a bar for each device on each workload. A workload's fastest device
// gets the full length, and the others their share of its speed.
func (r *Report) Chart() string {
	const left, length, bar, gap, line = 140, 520, 11, 9, 18
	colours := []string{"#c2410c", "#2563eb", "#6b7280", "#15803d", "#9333ea", "#ca8a04"}
	var body strings.Builder
	label := func(x, y int, style, text string) {
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, style, html.EscapeString(text))
	}
	box := func(y, device int, width float64) {
		fmt.Fprintf(&body, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", left, y, width, bar-1, colours[device%len(colours)])
	}
	label(left, line, `font-weight="bold"`, "Speed as a share of the fastest device's (longer is better)")
	y := line + gap
	for i, d := range r.Devices {
		box(y, i, bar)
		label(left+2*bar, y+bar-1, "", d.Platform+": "+d.Name)
		y += line
	}
	for _, row := range r.Rows {
		y += gap
		label(left-gap, y+(bar*len(row.Results)+gap)/2, `text-anchor="end"`, row.Name)
		top := 0.0
		for _, result := range row.Results {
			top = max(top, result.rate(1))
		}
		for i, result := range row.Results {
			width, note := 0.0, "failed"
			if result.Error == "" {
				width, note = length*result.rate(1)/top, fmt.Sprintf("%.3g ms", 1000*result.Seconds)
			}
			box(y, i, width)
			label(left+int(width)+4, y+bar-2, `font-size="9"`, note)
			y += bar
		}
	}
	const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`
	return fmt.Sprintf(frame, left+length+70, y+line, &body)
}
