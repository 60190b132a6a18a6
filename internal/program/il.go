package program

// IL describes an intermediate language, for the device to advertise.
type IL struct {
	MinorVersions    int      // how many versions from 1.0 on it takes: 5 for 1.0 to 1.4
	InstructionSets  []string // for OpExtInstImport, such as "OpenCL.std"
	Extensions       []string // for OpExtension, such as "SPV_KHR_linkonce_odr"
	Capabilities     []uint32 // for OpCapability
	OpenCLExtensions []string // those that say so to OpenCL programs, such as "cl_khr_spirv_linkonce_odr"
}

// SPIRV is what the SPIR-V front end takes.
var SPIRV = IL{
	MinorVersions:   5,
	InstructionSets: []string{"OpenCL.std"},
	Extensions: []string{
		"SPV_EXT_shader_atomic_float16_add", "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max",
		"SPV_KHR_bit_instructions", "SPV_KHR_expect_assume", "SPV_KHR_integer_dot_product", "SPV_KHR_linkonce_odr",
		"SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_subgroup_rotate",
	},
	Capabilities: []uint32{
		4, 5, 6, 38, // Addresses, Linkage, Kernel, GenericPointer
		7, 8, 9, 10, 11, 22, 39, // Vector16, Float16Buffer, Float16, Float64, Int64, Int16, Int8
		13, 14, 20, 43, 44, 46, 47, // ImageBasic, ImageReadWrite, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer
		18, 58, 61, 62, 64, 65, 66, 6026, // Groups, SubgroupDispatch; GroupNonUniform, with Vote, Ballot, Shuffle, ShuffleRelative, RotateKHR
		63, 67, // GroupNonUniformArithmetic, GroupNonUniformClustered
		12, 5612, 5613, 5616, 6033, 6034, 6095, // Int64Atomics; AtomicFloat MinMaxEXT and AddEXT, of 32, 64 and 16 bits
		6017, 6018, 6019, // DotProductInput4x8Bit, DotProductInput4x8BitPacked, DotProduct
		5629, 6025, // ExpectAssumeKHR, BitInstructions
	},
	OpenCLExtensions: []string{"cl_khr_spirv_linkonce_odr", "cl_khr_spirv_no_integer_wrap_decoration"},
}
