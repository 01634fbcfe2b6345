//go:build !unix

package guard

import "testing"

func fenced(_ testing.TB, n int) []byte { return make([]byte, n) }
