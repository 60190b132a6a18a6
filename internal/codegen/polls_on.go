//go:build darwin || (linux && arm64 && likemacos)

package codegen

// neonPolls holds on macOS, and under the tag that tests its configuration on Linux.
const neonPolls = true
