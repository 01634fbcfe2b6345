//go:build lite

package text

import (
	"golang.org/x/text/encoding"

	"github.com/vortex/vortex/format"
)

func charsetNamed(name string) (encoding.Encoding, error) {
	return nil, format.Unsupportedf("the charset %s, in a build with the tag lite", name)
}
