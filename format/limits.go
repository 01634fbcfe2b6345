package format

import "cmp"

// Limits bounds the work and memory that input can demand. Going past one is
// an [ErrLimit] that names the field. A zero field takes its default.
type Limits struct {
	// MaxDepth bounds the nesting of dtypes, layouts, encodings and filters. Default 100.
	MaxDepth int
	// MaxFooterBytes bounds a file's schema, layout, statistics and metadata. Default 256 MiB.
	MaxFooterBytes int
	// MaxBatchBytes bounds the memory decoded for one batch. Default 1 GiB.
	MaxBatchBytes int
	// MaxInflatedBytes bounds what one block of a general-purpose codec, such
	// as zstd or LZ4, expands to. Default 512 MiB.
	MaxInflatedBytes int
}

// WithDefaults returns l with each zero field set to its default.
func (l Limits) WithDefaults() Limits {
	return Limits{
		MaxDepth:         cmp.Or(l.MaxDepth, 100),
		MaxFooterBytes:   cmp.Or(l.MaxFooterBytes, 256<<20),
		MaxBatchBytes:    cmp.Or(l.MaxBatchBytes, 1<<30),
		MaxInflatedBytes: cmp.Or(l.MaxInflatedBytes, 512<<20),
	}
}
