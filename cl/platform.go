package cl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
)

// Platform is one driver.
type Platform struct {
	drv     driver.Platform
	devices []*Device
}

func newPlatform(drv driver.Platform) (*Platform, error) {
	p := &Platform{drv: drv}
	devices, err := drv.Devices()
	if err != nil {
		return p, fmt.Errorf("%s: %w", p, err)
	}
	for _, d := range devices {
		p.devices = append(p.devices, &Device{drv: d, platform: p})
	}
	return p, nil
}

var builtin = sync.OnceValues(func() (*Platform, error) { return newPlatform(core.Platform(spirv.Compiler{})) })

var platforms = sync.OnceValues(func() ([]*Platform, error) {
	first, err := builtin()
	all := []*Platform{first}
	if driver.Installed == nil {
		return all, err
	}
	installed, failures := driver.Installed()
	err = errors.Join(err, failures)
	for _, drv := range installed {
		p, failure := newPlatform(drv)
		all, err = append(all, p), errors.Join(err, failure)
	}
	return all, err
})

// Platforms returns the built-in platform and then the installed ones. The list is good even with
// an error, which says what failed to load and why.
func Platforms() ([]*Platform, error) {
	all, err := platforms()
	return slices.Clone(all), err
}

// Devices returns the platform's devices.
func (p *Platform) Devices() []*Device { return slices.Clone(p.devices) }

// String returns the platform's name.
func (p *Platform) String() string { return query(p.drv.Info).string(driver.PlatformName) }

// PlatformInfo describes a platform.
type PlatformInfo struct {
	Name, Vendor, Version, Profile string
	Extensions                     []string
	HostTimerResolution            time.Duration
}

// Info describes the platform.
func (p *Platform) Info() PlatformInfo {
	ask := query(p.drv.Info)
	return PlatformInfo{
		Name:                ask.string(driver.PlatformName),
		Vendor:              ask.string(driver.PlatformVendor),
		Version:             ask.string(driver.PlatformVersion),
		Profile:             ask.string(driver.PlatformProfile),
		Extensions:          ask.list(driver.PlatformExtensions),
		HostTimerResolution: time.Duration(ask.uint(driver.PlatformHostTimerResolution)),
	}
}

// Devices returns the devices of all platforms, the built-in one first.
func Devices() []*Device {
	all, _ := platforms()
	var devices []*Device
	for _, p := range all {
		devices = append(devices, p.devices...)
	}
	return devices
}

// FindDevice returns the best device that selector matches. Letter case does not matter.
//
//	builtin                   Clove's own; this loads no installed driver
//	gpu, cpu, accelerator     a kind
//	1                         an index in [Devices], below 100
//	0000:01:00.0              a PCI address
//	GPU-7d3a…, 7d3a…          a whole UUID
//	radeon                    else a device's name, or part of that or of its platform's
//
// An empty selector stands for CLOVE_DEVICE, or else for any device. The best is a GPU, preferably
// one with memory of its own, and after that the built-in device.
func FindDevice(selector string) (*Device, error) {
	devices, err := findDevices(selector)
	if err != nil {
		return nil, err
	}
	return devices[0], nil
}

// findDevices returns at least one device, best first, or an error.
func findDevices(selector string) ([]*Device, error) {
	selector = strings.TrimSpace(cmp.Or(selector, os.Getenv("CLOVE_DEVICE")))
	// Only a wrong setting keeps the built-in device from loading. To go on without it would hide that.
	if p, err := builtin(); err != nil || strings.EqualFold(selector, "builtin") {
		return p.Devices(), err
	}
	var found []*Device
	for i, d := range Devices() {
		if d.matches(i, strings.ToLower(selector)) {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, noDevice(selector)
	}
	// A whole name may be part of another's.
	if named := slices.DeleteFunc(slices.Clone(found), func(d *Device) bool { return !strings.EqualFold(d.String(), selector) }); len(named) > 0 {
		found = named
	}
	slices.SortStableFunc(found, func(a, b *Device) int { return slices.Compare(b.rank(), a.rank()) })
	return found, nil
}

func noDevice(selector string) error {
	var names []string
	for i, d := range Devices() {
		names = append(names, fmt.Sprintf("%d %q", i, d))
	}
	hint := ""
	if _, err := platforms(); err != nil {
		hint = fmt.Sprintf("; not loaded: %v", err)
	} else if driver.Installed == nil {
		hint = "; importing cl/system adds the installed drivers"
	}
	return driver.Errorf(driver.DeviceNotFound, "no device matches %q among [%s]%s", selector, strings.Join(names, ", "), hint)
}

func (d *Device) matches(index int, selector string) bool {
	if kind, ok := map[string]DeviceType{"cpu": CPU, "gpu": GPU, "accelerator": Accelerator}[selector]; ok {
		return d.kind()&kind != 0
	}
	if n, err := strconv.Atoi(selector); err == nil && n < 100 {
		return n == index
	}
	if want, err := ParsePCIAddress(selector); err == nil {
		have := d.pci()
		return have != nil && *have == want
	}
	if uuid := d.uuid(driver.DeviceUUIDKHR); uuid != "" {
		plain := strings.NewReplacer("gpu-", "", "-", "").Replace
		if plain(uuid) == plain(selector) {
			return true
		}
	}
	return strings.Contains(strings.ToLower(d.String()+"\n"+d.platform.String()), selector)
}

func (d *Device) isBuiltin() bool {
	p, _ := builtin()
	return d.platform == p
}

// rank orders devices: the greater list is the better one.
func (d *Device) rank() []int {
	ask := query(d.drv.Info)
	var rank []int
	for _, merit := range []bool{
		ask.bool(driver.DeviceAvailable) && ask.bool(driver.DeviceCompilerAvailable),
		d.kind()&GPU != 0,
		d.isBuiltin(),
		d.kind()&CPU != 0,
		!ask.bool(driver.DeviceHostUnifiedMemory),
	} {
		rank = append(rank, 0)
		if merit {
			rank[len(rank)-1] = 1
		}
	}
	return append(rank, ask.int(driver.DeviceMaxComputeUnits))
}
