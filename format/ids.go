package format

// WireID names the stored form of an array node, such as "fastlanes.bitpacked".
// It is distinct from the in-memory encoding that the node is read into.
type WireID string

// LayoutID names the stored form of a layout, such as "vortex.chunked".
type LayoutID string

// ExtID names an extension type, such as "vortex.timestamp".
type ExtID string

// IndexID names a kind of index in a file, such as "vortexgo.bloom".
type IndexID string
