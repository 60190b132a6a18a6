package system

import "github.com/clove-cl/clove/internal/driver"

func discover() ([]driver.Platform, error) {
	return openLoader("/System/Library/Frameworks/OpenCL.framework/OpenCL")
}
