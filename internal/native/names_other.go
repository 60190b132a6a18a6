//go:build !(linux && (amd64 || (arm64 && !likemacos)) && !go1.27)

package native

func functionNamed(string) uint64 { return 0 }
