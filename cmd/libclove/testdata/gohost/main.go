// Gohost loads the driver into a Go program, whose own preemption and panics must keep working.
package main

import (
	"log"
	"os"
	"runtime"
	"time"

	"github.com/ebitengine/purego"
)

// The entries of the dispatch table that are used.
const getDeviceIDs, createContext = 2, 4

func main() {
	runtime.GOMAXPROCS(4)
	go func() {
		for { // only a signal can stop this for the collector
		}
	}()
	go func() {
		for {
			runtime.GC()
		}
	}()
	time.Sleep(10 * time.Millisecond)

	library, err := purego.Dlopen(os.Args[1], purego.RTLD_NOW)
	if err != nil {
		log.Fatal(err)
	}
	var (
		list     func(uint32, ***[5]uintptr, *uint32) int32
		devices  func(**[5]uintptr, uint64, uint32, *uintptr, *uint32) int32
		context  func(uintptr, uint32, *uintptr, uintptr, uintptr, *int32) uintptr
		platform **[5]uintptr
		device   uintptr
	)
	purego.RegisterLibFunc(&list, library, "clIcdGetPlatformIDsKHR")
	list(1, &platform, nil)
	purego.RegisterFunc(&devices, (*platform)[getDeviceIDs])
	purego.RegisterFunc(&context, (*platform)[createContext])
	devices(platform, 0xFFFFFFFF, 1, &device, nil)
	for range 10 {
		if context(0, 1, &device, 0, 0, nil) == 0 {
			log.Fatal("no context")
		}
		runtime.GC()
	}

	defer func() { _ = recover().(runtime.Error) }()
	var nowhere *int
	*nowhere = 1
}
