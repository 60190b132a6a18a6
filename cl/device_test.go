package cl_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestFindDevice(t *testing.T) {
	t.Setenv("CLOVE_DEVICE", "")
	all := cl.Devices()
	for i, d := range all {
		info := d.Info()
		selectors := []string{fmt.Sprint(i), strings.ToUpper(info.Name)}
		if info.UUID != "" {
			selectors = append(selectors, info.UUID, "GPU-"+info.UUID)
		}
		if info.PCI != nil {
			selectors = append(selectors, info.PCI.String())
		}
		for _, selector := range selectors {
			if found, err := cl.FindDevice(selector); err != nil || found.String() != d.String() {
				t.Errorf("%q finds %v and error %v, want %v", selector, found, err, d)
			}
		}
		if info.Type&cl.CPU != 0 && info.PCI != nil || info.ComputeUnits < 1 || info.MaxBufferSize < 1<<20 || info.Float&cl.InfNaN == 0 {
			t.Errorf("%v: %+v", d, info)
		}
	}
	best := must(cl.FindDevice(""))
	if gpu, err := cl.FindDevice("gpu"); err == nil && best != gpu || err != nil && best != all[0] {
		t.Errorf("the best of %v is %v", all, best)
	}
	equal(t, must(cl.FindDevice("cpu")) == all[0] && must(cl.FindDevice("BuiltIn")) == all[0], true)

	t.Setenv("CLOVE_DEVICE", "abacus")
	fails(t, errorOf(cl.Open()), cl.ErrDeviceNotFound, `"abacus"`, all[0].String())
	fails(t, errorOf(cl.FindDevice("99")), cl.ErrDeviceNotFound)
}

func TestParsePCIAddress(t *testing.T) {
	for text, want := range map[string]string{"0000:01:00.0": "0000:01:00.0", "00000001:AF:1F.7": "0001:af:1f.7", "3b:00.1": "0000:3b:00.1", "10000:01:00.0": "10000:01:00.0"} {
		equal(t, must(cl.ParsePCIAddress(text)).String(), want)
	}
	for _, text := range []string{"", "1", "1.0", "0000:01:00", "0:100:00.0", "0:01:20.0", "0:01:00.8", "0:0:0:0.0", "0:-1:00.0", "0:01:00.0 "} {
		fails(t, errorOf(cl.ParsePCIAddress(text)), cl.ErrInvalidValue)
	}
}

func TestNames(t *testing.T) {
	equal(t, fmt.Sprintln(cl.OutOfOrder|cl.Profiling, cl.QueueProperties(0), cl.GPU|1<<9, cl.HostNoAccess|cl.SharedAtomics, cl.Failed, cl.Queued,
		cl.OrderABGR, cl.UnormInt1010102, cl.Image1DBuffer, cl.CommandFillImage, cl.CommandMarker, cl.Filter(7), cl.AccessNone, cl.AtomicAllDevices),
		"OutOfOrder|Profiling none GPU|0x200 HostNoAccess|SharedAtomics Failed Queued "+
			"OrderABGR UnormInt1010102 Image1DBuffer CommandFillImage CommandMarker 0x7 AccessNone AtomicAllDevices\n")
}

func TestHalf(t *testing.T) {
	for f, want := range map[float32]float32{1: 1, 0.1: 0.099975586, 2049: 2048, 2051: 2052, 65520: float32(math.Inf(1)), -6e-8: -0x1p-24} {
		equal(t, cl.HalfOf(f).Float32(), want)
	}
}
