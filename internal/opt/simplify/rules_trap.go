package simplify

import "github.com/clove-cl/clove/internal/ir"

// foldTrap turns a branch around a trap into a trap with a condition, as assertions and the checks of Go
// kernels have. No lanes then part ways, and what follows knows that the condition is false.
func foldTrap(b *ir.Block) bool {
	// if p { trap true } => trap p
	if b.Exit != ir.Branch {
		return false
	}
	side := b.Succs[0]
	if len(side.Values) != 1 || len(side.Preds) != 1 || side.Exit != ir.Jump || side.Succs[0] != b.Succs[1] {
		return false
	}
	trap := side.Values[0]
	if trap.Op != ir.Trap || ir.TrapCode(trap.Imm) != ir.TrapExplicit || !trap.Args[0].IsInt(1) {
		return false
	}
	trap.Args[0], side.Values = b.Args[0], nil
	b.Append(trap)
	b.KeepEdge(1)
	side.Reopen()
	return true
}
