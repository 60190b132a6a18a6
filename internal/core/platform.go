package core

import (
	"strings"
	"sync"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program"
)

// Version is the release of Clove, as the driver and the command report it.
const Version = "0.2.0"

const (
	vendor  = "Clove"
	profile = "FULL_PROFILE"
)

type platform struct {
	handle, deviceHandle uintptr

	setCompiler sync.Once
	compiler    program.Compiler

	once   sync.Once
	device *Device
	err    error
}

var thePlatform platform

// Platform returns the built-in platform, which has one device: the CPU. The first call gives it its
// front end, and comes before any program is made.
func Platform(c program.Compiler) driver.Platform {
	thePlatform.setCompiler.Do(func() { thePlatform.compiler = c })
	return &thePlatform
}

// SetRootHandles says what info queries give for the platform and its device. It comes before any
// other use of the package.
func SetRootHandles(platform, device uintptr) {
	thePlatform.handle, thePlatform.deviceHandle = platform, device
}

// RootDevice returns the platform's device.
func RootDevice() (*Device, error) {
	p := &thePlatform
	p.once.Do(func() {
		processor, err := cpu.Open()
		if err != nil {
			p.err = &driver.Error{Code: driver.DeviceNotAvailable, Reason: err}
			return
		}
		p.device = newDevice(processor, nil, nil)
		p.device.Handle = p.deviceHandle
	})
	return p.device, p.err
}

func (*platform) Devices() ([]driver.Device, error) {
	d, err := RootDevice()
	if err != nil {
		return nil, err
	}
	return []driver.Device{d}, nil
}

func (*platform) CreateContext(devices []driver.Device, options driver.ContextOptions) (driver.Context, error) {
	return NewContext(devices, ContextOptions{ContextOptions: options})
}

func (p *platform) Info(name driver.Param) ([]byte, error) { return answer(name, p.info(name)) }

func (*platform) info(name driver.Param) any {
	switch name {
	case driver.PlatformProfile:
		return profile
	case driver.PlatformVersion:
		return openCLVersion
	case driver.PlatformNumericVersion:
		return v310
	case driver.PlatformName, driver.PlatformVendor:
		return vendor
	case driver.PlatformExtensions:
		return strings.Join(extensions(), " ")
	case driver.PlatformExtensionsWithVersion:
		return versionedExtensions()
	case driver.PlatformHostTimerResolution:
		return uint64(1)
	case driver.PlatformICDSuffixKHR:
		return "CLOVE"
	}
	return nil
}

// Now is the time in nanoseconds on the one clock of the host, the device and profiling.
func Now() uint64 { return uint64(cpu.Now()) + 1 }
