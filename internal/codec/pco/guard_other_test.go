//go:build !linux

package pco

import "testing"

func guarded(_ *testing.T, n int) []byte { return make([]byte, n) }
