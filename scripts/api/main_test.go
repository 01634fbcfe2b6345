package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func linesOf(t *testing.T, source string) []string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
	require.NoError(t, err)
	pkg, err := new(types.Config).Check("m/p", files, []*ast.File{file}, nil)
	require.NoError(t, err)
	return packageLines(pkg, "m")
}

func TestWhatBreaksAPromise(t *testing.T) {
	for _, c := range []struct{ before, after, gone string }{
		{"func F(a int) {}", "func F(b int) {}; func G() {}", ""},
		{"type T struct{ A int }", "type T struct{ A, B int }", ""},
		{"type T int; func (*T) M() {}", "type T int; func (T) M() {}", ""},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", "p: method (T) M()"},
		{"func F(int) {}", "func F(int, ...int) {}", "p: func F(int)"},
		{"const C = 1", "const C = 2", "p: const C untyped int = 1"},
		{"type I interface{ A() }", "type I interface{ A(); B() }", "p: type I interface { A }"},
		{"type I interface{ A() }", "type I interface{ A(); b() }", "p: type I interface { A }"},
		{"type T struct{ A int }", "type T struct{ A int; b []int }", "p: type T is comparable"},
	} {
		assert.Equal(t, c.gone, strings.Join(missing(linesOf(t, c.before), linesOf(t, c.after)), "\n"), c.after)
	}
}
