package par

import (
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/routine"
)

// The other tests run only the targets that this machine has.
func TestKernelsCompileForOtherTargets(t *testing.T) {
	all := []*kernel{
		quicksortKernel, partitionKernel, trendKernel, exchangeKernel, sumKernel, productsKernel, blockKernel, scanKernel, extremesKernel,
		comparedKernel, maskedKernel, changedKernel, moveKernel, packKernel, multiplyKernel, transposeKernel,
	}
	for _, target := range codegen.Targets() {
		if target.Runs() {
			continue
		}
		for _, k := range all {
			for _, of := range []kind{kindUint, kindFloat, kindLong, kindDouble} {
				if k == multiplyKernel && of%kindLong != kindFloat {
					continue
				}
				text, _ := k.source(target, of)
				if _, err := routine.Compile(target, text, k.name); err != nil {
					t.Errorf("%s, kind %d: %v", target.Name, of, err)
				}
			}
		}
	}
}
