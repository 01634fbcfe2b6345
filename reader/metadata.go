package reader

import (
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/file/container"
)

// MetadataKeys returns the keys of the file's metadata, less those that the reader itself uses.
func (f *File) MetadataKeys() (keys []string) {
	for _, e := range f.footer.parsed.Entries {
		if e.Key != container.ChecksumsKey && e.Key != container.DTypeKey {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// Metadata returns the value of a key, or nil if the file lacks it. An empty value is not nil.
func (f *File) Metadata(ctx context.Context, key string) ([]byte, error) {
	entries := f.footer.parsed.Entries
	i := slices.IndexFunc(entries, func(e container.Entry) bool { return e.Key == key })
	if i < 0 {
		return nil, nil
	}
	value, err := f.readValue(ctx, entries[i].Span)
	if err != nil {
		return nil, fmt.Errorf("metadata %q: %w", key, err)
	}
	return value, nil
}

// readValue returns the verified bytes of a span, which the caller may keep.
func (f *File) readValue(ctx context.Context, span container.Span) (value []byte, err error) {
	if span.Length > f.limits.MaxFooterBytes {
		return nil, format.Limitf("%d bytes are more than %d (MaxFooterBytes)", span.Length, f.limits.MaxFooterBytes)
	}
	if kept, resident := f.resident(span.Offset, span.Length); resident {
		value = append([]byte{}, kept...)
	} else if value, err = f.readNew(ctx, span.Offset, span.Length); err != nil {
		return nil, err
	}
	return value, f.check(span, value)
}

// check returns an error unless data can be taken for the content of span.
func (f *File) check(span container.Span, data []byte) error {
	if err := span.Readable(); err != nil || !f.HasChecksums() {
		return err
	}
	return span.Check(data)
}

// resident returns bytes of the file that are already in memory.
func (f *File) resident(offset int64, n int) ([]byte, bool) {
	if all, ok := f.source.(memory); ok {
		return all[offset:][:n:n], true
	}
	if start := f.footer.size - int64(len(f.footer.tail)); offset >= start {
		return f.footer.tail[offset-start:][:n:n], true
	}
	return nil, false
}
