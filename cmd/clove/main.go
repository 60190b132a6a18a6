// Clove runs, builds and wraps OpenCL kernels, describes and measures devices, and registers Clove's
// driver with the system's OpenCL loader. See docs/commands.md, or run "clove help".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/clove-cl/clove/cl"
	_ "github.com/clove-cl/clove/cl/system"
	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/gokernel/translate"
	"github.com/spf13/cobra"
)

func main() {
	err := rootCommand().Execute()
	_, isLog := errors.AsType[*cl.BuildError](err)
	switch _, isRefusal := errors.AsType[*translate.Error](err); {
	case err == nil:
		return
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "clove: interrupted")
		os.Exit(130)
	case isLog || isRefusal:
		fmt.Fprintln(os.Stderr, printable(err.Error()))
	default:
		fmt.Fprintln(os.Stderr, "clove:", printable(err.Error()))
	}
	os.Exit(1)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "clove",
		Short:         "Run OpenCL kernels, on Clove's own CPU device or on any installed driver",
		Version:       core.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("clove {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(runCommand(), checkCommand(), buildCommand(), infoCommand(), genCommand(), benchCommand(), icdCommand())
	return root
}

const deviceUsage = "builtin, gpu, cpu, an index, a PCI address, a UUID or part of a name"

// addDeviceFlag adds --device, whose default the help describes.
func addDeviceFlag(cmd *cobra.Command, selector *string, byDefault string) {
	cmd.Flags().StringVarP(selector, "device", "d", "", deviceUsage+" (default "+byDefault+")")
	completeFlag(cmd, "device", deviceChoices)
}

func deviceChoices([]string) []string {
	choices := []string{"builtin", "gpu", "cpu"}
	for i, d := range cl.Devices() {
		choices = append(choices, cobra.CompletionWithDesc(fmt.Sprint(i), d.String()))
	}
	return choices
}

func completeFlag(cmd *cobra.Command, name string, choices func(args []string) []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return choices(args), cobra.ShellCompDirectiveNoFileComp
	}))
}

func openDevice(selector string) (*cl.Queue, error) {
	if selector == "" {
		return cl.Open()
	}
	device, err := cl.FindDevice(selector)
	if err != nil {
		return nil, err
	}
	return device.Open()
}

// interruptible returns a context that ends on Ctrl-C. Until it is called, Ctrl-C just ends the process.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C does
	return ctx, stop
}

// printable keeps text from files and drivers from controlling the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
