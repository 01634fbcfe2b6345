package plugins

import (
	"github.com/vortex/vortex/plugins/encoding/alp"
	"github.com/vortex/vortex/plugins/encoding/alprd"
	"github.com/vortex/vortex/plugins/encoding/bitpacked"
	"github.com/vortex/vortex/plugins/encoding/bytebool"
	"github.com/vortex/vortex/plugins/encoding/datetimeparts"
	"github.com/vortex/vortex/plugins/encoding/decimalparts"
	"github.com/vortex/vortex/plugins/encoding/delta"
	"github.com/vortex/vortex/plugins/encoding/frame"
	"github.com/vortex/vortex/plugins/encoding/patched"
	"github.com/vortex/vortex/plugins/encoding/rle"
	"github.com/vortex/vortex/plugins/encoding/runend"
	"github.com/vortex/vortex/plugins/encoding/sequence"
	"github.com/vortex/vortex/plugins/encoding/sparse"
	"github.com/vortex/vortex/plugins/encoding/zigzag"
	"github.com/vortex/vortex/registry"
)

// numbers returns the encodings of numbers, and those that suit any dtype. Schemes are
// asked in this order, and a tiny estimate ends the asking, so the cheap ones come first.
func numbers() []registry.Plugin {
	return []registry.Plugin{
		sequence.Plugin(), bitpacked.Plugin(), frame.Plugin(), zigzag.Plugin(), delta.Plugin(),
		runend.Plugin(), rle.Plugin(), sparse.Plugin(), alp.Plugin(), alprd.Plugin(),
		datetimeparts.Plugin(), decimalparts.Plugin(), bytebool.Plugin(), patched.Plugin(),
	}
}
