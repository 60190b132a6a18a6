//go:build !(darwin || (linux && arm64 && likemacos))

package codegen

const neonPolls = false
