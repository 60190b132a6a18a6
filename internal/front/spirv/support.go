package spirv

import (
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/program"
)

// Beside what the device advertises, the front end takes what LLVM and SYCL compilers write without asking.

func hasCapability(c uint32) bool {
	switch c {
	case spv.CapabilityGroupNonUniformArithmetic, spv.CapabilityGroupNonUniformClustered,
		spv.CapabilitySubgroupShuffleINTEL, spv.CapabilitySubgroupBufferBlockIOINTEL, spv.CapabilityUSMStorageClassesINTEL,
		spv.CapabilityArbitraryPrecisionIntegersINTEL, spv.CapabilityDotProductInputAll, spv.CapabilityGroupUniformArithmeticKHR:
		return true
	case spv.CapabilityUniformDecoration, spv.CapabilityOptNoneINTEL, spv.CapabilityUnstructuredLoopControlsINTEL, spv.CapabilityMemoryAccessAliasingINTEL,
		spv.CapabilityFPFastMathModeINTEL, spv.CapabilityKernelAttributesINTEL, spv.CapabilityRuntimeAlignedAttributeINTEL:
		return true // these bring only hints
	}
	return slices.Contains(program.SPIRV.Capabilities, c)
}

func hasExtension(name string) bool {
	switch name {
	case "SPV_INTEL_subgroups", "SPV_INTEL_usm_storage_classes", "SPV_INTEL_arbitrary_precision_integers", "SPV_KHR_uniform_group_instructions",
		"SPV_INTEL_optnone", "SPV_INTEL_unstructured_loop_controls", "SPV_INTEL_memory_access_aliasing", "SPV_INTEL_fp_fast_math_mode",
		"SPV_INTEL_kernel_attributes", "SPV_INTEL_runtime_aligned", "SPV_KHR_non_semantic_info", "SPV_EXT_relaxed_printf_string_address_space":
		return true
	}
	return slices.Contains(program.SPIRV.Extensions, name)
}

// isCommentary reports whether a set of extended instructions has no bearing on what a module does.
func isCommentary(set string) bool {
	return strings.HasPrefix(set, "NonSemantic.") || set == "OpenCL.DebugInfo.100" || set == "DebugInfo" || set == "SPIRV.debug"
}
