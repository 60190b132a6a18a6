package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/cmd/clove/internal/bench"
	"github.com/spf13/cobra"
)

func benchCommand() *cobra.Command {
	var options bench.Options
	var selectors []string
	var asJSON bool
	var chart string
	cmd := &cobra.Command{
		Use:   "bench [WORKLOAD|FIELD...]",
		Short: "Time a suite of kernels on every device, and check their results",
		Long: `Time a suite of kernels on every device, check their results against Go, and compare the first
device with the best of the others. Each device's bandwidth and FMA peak are measured too.
"GB/s" in a workload's row is the size of its buffers over its time.`,
		Example:   "  clove bench\n  clove bench images fft --device builtin --device gpu --svg chart.svg",
		ValidArgs: bench.Names(),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Devices, err = findDevices(selectors); err != nil {
				return err
			}
			if _, _, err := destination(chart); chart != "" && err != nil {
				return err
			}
			ctx, stop := interruptible()
			defer stop()
			options.Only, options.Progress = args, func(name string) { fmt.Fprint(os.Stderr, name, "… ") }
			report, err := bench.Run(ctx, options)
			if fmt.Fprint(os.Stderr, "\n\n"); err != nil {
				return err
			}
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), report)
			} else {
				fmt.Print(printable(report.Table()))
			}
			if chart != "" {
				err = errors.Join(err, writeFiles(ctx, outputFile{chart, [][]byte{[]byte(printable(report.Chart()))}}))
			}
			if failures := report.Failures(); failures != nil {
				err = errors.Join(err, errors.New(strings.Join(failures, "\n")))
			}
			return err
		},
	}
	cmd.Flags().StringArrayVarP(&selectors, "device", "d", nil, deviceUsage+"; may be repeated (default all)")
	completeFlag(cmd, "device", deviceChoices)
	cmd.Flags().IntVar(&options.Rounds, "rounds", 1, "how often the devices take turns on each workload")
	cmd.Flags().BoolVar(&options.Small, "small", false, "use tiny sizes, only to check the results")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON instead of a table")
	cmd.Flags().StringVar(&chart, "svg", "", "write a chart to this `file`")
	return cmd
}

func findDevices(selectors []string) (devices []*cl.Device, err error) {
	if selectors == nil {
		if _, err := cl.Platforms(); err != nil {
			fmt.Fprintln(os.Stderr, "not loaded:", printable(err.Error()))
		}
		return cl.Devices(), nil
	}
	for _, selector := range selectors {
		d, err := cl.FindDevice(selector)
		if err != nil {
			return nil, err
		}
		devices = append(devices, d)
	}
	return devices, nil
}
