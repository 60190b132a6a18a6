package program

// IL describes an intermediate language, for the device to advertise.
type IL struct {
	MinorVersions    int      // how many versions from 1.0 on it takes: 5 for 1.0 to 1.4
	InstructionSets  []string // for OpExtInstImport, such as "OpenCL.std"
	Extensions       []string // for OpExtension, such as "SPV_KHR_linkonce_odr"
	Capabilities     []uint32 // for OpCapability
	OpenCLExtensions []string // those that say so to OpenCL programs, such as "cl_khr_spirv_linkonce_odr"
}

// SPIRV is what the SPIR-V front end takes. Nothing is advertised while it has no version.
var SPIRV = IL{}
