//go:build !amd64 || purego

package lanes

func unpackVector(_, _ []byte, _, _, _ int, _ uint64) bool { return false }
func packVector(_, _ []byte, _, _, _ int, _ uint64) bool   { return false }
