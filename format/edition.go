package format

import "strings"

// DefaultEdition is the core edition that writers target unless told otherwise.
const DefaultEdition = "core2026.08.3"

// An Edition is a named set of IDs that a writer may emit. Editions never limit
// reading.
//
// Editions form families. Each one lists only what it adds: enabling it also
// enables the editions that were registered before it in its family.
type Edition struct {
	// Name is the family followed by a version that starts with a year, as in "core2025.05.0".
	Name string
	// OldestReader is the first release of Rust Vortex that reads the edition.
	// It is empty for an edition that is not frozen.
	OldestReader string
	// Default enables the edition without being asked, for writers that target [DefaultEdition].
	Default bool

	Arrays   []WireID
	Layouts  []LayoutID
	ExtTypes []ExtID
}

// Family returns the name without its version.
func (e Edition) Family() string {
	stem, _, dotted := strings.Cut(e.Name, ".")
	const year = len("2025")
	if !dotted || len(stem) <= year {
		return e.Name
	}
	return stem[:len(stem)-year]
}

// Editions returns the editions that Rust Vortex defines, oldest first within each family.
func Editions() []Edition {
	return []Edition{
		{
			Name: "core2025.05.0", OldestReader: "0.36",
			Arrays: []WireID{
				"fastlanes.bitpacked", "fastlanes.for", "vortex.alp", "vortex.alprd", "vortex.bool",
				"vortex.bytebool", "vortex.chunked", "vortex.constant", "vortex.datetimeparts",
				"vortex.decimal", "vortex.decimal_byte_parts", "vortex.dict", "vortex.ext", "vortex.fsst",
				"vortex.list", "vortex.null", "vortex.primitive", "vortex.runend", "vortex.sparse",
				"vortex.struct", "vortex.varbin", "vortex.varbinview", "vortex.zigzag",
			},
			Layouts:  []LayoutID{"vortex.chunked", "vortex.dict", "vortex.flat", "vortex.stats", "vortex.struct"},
			ExtTypes: []ExtID{"vortex.date", "vortex.time", "vortex.timestamp"},
		},
		{Name: "core2025.06.0", OldestReader: "0.40", Arrays: []WireID{"vortex.pco", "vortex.sequence", "vortex.zstd"}},
		{
			Name: "core2025.10.0", OldestReader: "0.54",
			Arrays: []WireID{"fastlanes.rle", "vortex.fixed_size_list", "vortex.listview", "vortex.masked"},
		},
		{Name: "core2026.08.0", OldestReader: "0.84", Layouts: []LayoutID{"vortex.zoned"}},
		{Name: "core2026.08.1", OldestReader: "0.84", Arrays: []WireID{"vortex.onpair"}},
		{Name: "core2026.08.2", OldestReader: "0.85", Arrays: []WireID{"vortex.map"}},
		{
			Name: "core2026.08.3", OldestReader: "0.85",
			Arrays:   []WireID{"vortex.parquet.variant", "vortex.variant"},
			ExtTypes: []ExtID{"vortex.uuid"},
		},
		{Name: "json2026.08.0", Default: true, ExtTypes: []ExtID{"vortex.json"}},
		{Name: "zstd2026.02.0", Arrays: []WireID{"vortex.zstd_buffers"}},
		{Name: "preview2026.08.0", Arrays: []WireID{"fastlanes.delta"}},
		{Name: "preview2026.11.0", Arrays: []WireID{"vortex.decimal_byte_parts.v2", "vortex.widen"}},
		{Name: "unstable2026.10.0", ExtTypes: []ExtID{"vortex.duration"}},
	}
}
