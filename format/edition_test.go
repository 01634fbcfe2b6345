package format_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vortex/vortex/format"
)

// A frozen edition is a promise to old readers. A line here may be added, and never changed.
func TestFrozenEditionsArePinned(t *testing.T) {
	var frozen []string
	for _, e := range format.Editions() {
		if e.OldestReader != "" {
			frozen = append(frozen, fmt.Sprint(e.Name, " ", e.OldestReader, " ", e.Arrays, e.Layouts, e.ExtTypes))
		}
	}
	assert.Equal(t, []string{
		"core2025.05.0 0.36 [fastlanes.bitpacked fastlanes.for vortex.alp vortex.alprd vortex.bool vortex.bytebool vortex.chunked " +
			"vortex.constant vortex.datetimeparts vortex.decimal vortex.decimal_byte_parts vortex.dict vortex.ext vortex.fsst vortex.list " +
			"vortex.null vortex.primitive vortex.runend vortex.sparse vortex.struct vortex.varbin vortex.varbinview vortex.zigzag] " +
			"[vortex.chunked vortex.dict vortex.flat vortex.stats vortex.struct] [vortex.date vortex.time vortex.timestamp]",
		"core2025.06.0 0.40 [vortex.pco vortex.sequence vortex.zstd] [] []",
		"core2025.10.0 0.54 [fastlanes.rle vortex.fixed_size_list vortex.listview vortex.masked] [] []",
		"core2026.08.0 0.84 [] [vortex.zoned] []",
		"core2026.08.1 0.84 [vortex.onpair] [] []",
		"core2026.08.2 0.85 [vortex.map] [] []",
		"core2026.08.3 0.85 [vortex.parquet.variant vortex.variant] [] [vortex.uuid]",
	}, frozen)
}

func TestFamily(t *testing.T) {
	for name, family := range map[string]string{"core2025.05.0": "core", "lz42026.12.0": "lz4", "mine": "mine"} {
		assert.Equal(t, family, format.Edition{Name: name}.Family())
	}
}
