//go:build !amd64 || purego

package tier

func detect() Tier { return Plain }
