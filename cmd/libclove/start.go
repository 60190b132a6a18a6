//go:build linux

package main

import "C"

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/native"
)

// The folder guest calls these two.

//export cloveStart
func cloveStart(dispatch uintptr, platform, device handle, faultHandler uintptr) int32 {
	native.BeGuest(faultHandler)
	// Go would end the process when standard output is a closed pipe. The real disposition stays the host's.
	signal.Ignore(unix.SIGPIPE)

	err := openTable(dispatch, platform, device)
	if err == nil {
		core.SetRootHandles(uintptr(platform), uintptr(device))
		_, err = core.Platform(spirv.Compiler{}).Devices()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "clove:", err)
		return int32(driver.CodeOf(err))
	}
	// With processors to spare, a thread of the host never waits for a spinning worker.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	return 0
}

//export cloveGrowStack
func cloveGrowStack() { native.GrowStack() }
