package program

// DeviceVersion is the version of OpenCL that the device reports, and its newest of OpenCL C, as
// __OPENCL_VERSION__ gives it. OpenCL 3.1 needs SPIR-V 1.0 to 1.4.
func DeviceVersion() int {
	if SPIRV.MinorVersions > 4 {
		return 310
	}
	return 300
}
