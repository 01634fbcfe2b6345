//go:build !lite

package text

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/vortex/vortex/format"
)

// charsetNamed takes the names that browsers do, in which latin1 is its superset Windows-1252.
func charsetNamed(name string) (encoding.Encoding, error) {
	charset, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if err != nil {
		return nil, format.Invalidf("%q is no known charset, such as latin1, windows-1251, shift_jis or utf-16le", name)
	}
	return charset, nil
}
