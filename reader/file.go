// Package reader reads Vortex files and streams.
//
// [Open] a file and range over [File.Scan]. Options choose columns, rows and a filter,
// and the scan reads only what those need. An open file serves many goroutines at once.
package reader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/internal/support/pool"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/registry"
)

// File is an open Vortex file.
type File struct {
	config
	source   Source
	settings IOSettings
	// dt is what the caller sees. The layout's dtype lacks the extension types that the
	// file stores as their storage, and has those that need an upgrade as opaque.
	dt    dtype.DType
	root  *layout.Node
	stats container.Statistics
	usage usage
	close func() error

	decoders decoders
}

// Footer is the parsed end of a file. Pass it to [WithFooter] to open the file again without a read.
type Footer struct {
	parsed *container.Footer
	size   int64
	// tail is the first read, which holds the last segments too: often the dictionaries and zone maps, or a whole small file.
	tail []byte
}

// Usage counts reads from a source.
type Usage struct{ Bytes, Reads int64 }

type usage struct{ bytes, reads atomic.Int64 }

func (u *usage) add(bytes int) {
	u.bytes.Add(int64(bytes))
	u.reads.Add(1)
}

func (u *usage) load() Usage { return Usage{u.bytes.Load(), u.reads.Load()} }

// Open opens the file at path. Close it when done.
func Open(path string, opts ...Option) (_ *File, err error) {
	c := newConfig(opts)
	handle, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	release := handle.Close
	defer func() {
		if err != nil {
			_ = release()
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	ctx := context.Background()
	info, err := handle.Stat()
	if err != nil {
		return nil, ioError(ctx, err)
	}
	source := ReaderAt(handle, info.Size())
	if c.mapped && info.Size() > 0 {
		mapping, err := mmap.Map(handle, mmap.RDONLY, 0)
		if err != nil {
			return nil, ioError(ctx, err)
		}
		source, release = Bytes(mapping), func() error { return errors.Join(mapping.Unmap(), handle.Close()) }
	}
	f, err := open(ctx, source, c)
	if err == nil {
		f.close = release
	}
	return f, err
}

// New opens the file in source. That takes one read, or two if the footer is large.
func New(ctx context.Context, source Source, opts ...Option) (*File, error) {
	return open(ctx, source, newConfig(opts))
}

func open(ctx context.Context, source Source, c config) (*File, error) {
	f := &File{config: c, source: source, settings: Disk()}
	if tuned, ok := source.(TunedSource); ok {
		f.settings = tuned.IO()
	}
	if c.io != nil {
		f.settings = *c.io
	}
	if f.footer == nil {
		if err := f.readFooter(ctx); err != nil {
			return nil, err
		}
	}
	if f.footer.size != source.Size() {
		return nil, format.Invalidf("the footer is of a file of %d bytes, not %d", f.footer.size, source.Size())
	}
	if err := safely.Do(f.resolve); err != nil {
		return nil, err
	}
	return f, nil
}

// read fills p from the source, and counts that.
func (f *File) read(ctx context.Context, p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	f.usage.add(len(p))
	return ioError(ctx, f.source.ReadRange(ctx, p, offset))
}

func (f *File) readNew(ctx context.Context, offset int64, n int) ([]byte, error) {
	data := pool.Get(n)[:n:n]
	if err := f.read(ctx, data, offset); err != nil {
		return nil, err
	}
	return data, nil
}

func (f *File) readFooter(ctx context.Context) error {
	size := max(0, f.source.Size())
	start := max(0, size-int64(max(f.settings.Tail, container.MinTail)))
	tail, err := f.readNew(ctx, start, int(size-start))
	if err != nil {
		return err
	}
	if !container.HasEnd(tail) {
		const magicLen = 8
		head, err := f.readNew(ctx, 0, int(min(size, magicLen)))
		if err != nil {
			return err
		}
		return container.Diagnose(head)
	}
	parsed, err := container.ReadFooter(tail, size, container.ReadOptions{
		Limits: f.limits, Verify: !f.noVerify,
		Before: func(dst []byte) error { return f.read(ctx, dst, start-int64(len(dst))) },
	})
	f.footer = &Footer{parsed, size, tail}
	return err
}

// resolve gives the footer its meaning under the registry.
func (f *File) resolve() error {
	parsed := f.footer.parsed
	stored, err := wire.DecodeDType(parsed.DType, f.limits)
	if err != nil {
		return fmt.Errorf("dtype: %w", err)
	}
	full := stored
	if entry := parsed.FullDType; len(entry) > 0 && entry[0] == container.DTypeVersion {
		if full, err = wire.DecodeDType(entry[1:], f.limits); err != nil {
			return fmt.Errorf("%s: %w", container.DTypeKey, err)
		}
		if !retype.SameStorage(full, stored) {
			return format.Corruptf("%s does not describe the file's own dtype", container.DTypeKey)
		}
	}
	if len(parsed.NamedDTypes) > 0 {
		if err := f.restoreNames(&stored, &full); err != nil {
			return fmt.Errorf("the names of the fields: %w", err)
		}
	}
	if f.dt, err = f.registry.ResolveType(full); err != nil {
		return err
	}
	if stored, err = retype.AsStored(f.registry, stored); err != nil {
		return err
	}
	columns := 1
	if stored.Kind() == dtype.KindStruct {
		columns = len(stored.Fields())
	}
	f.root, f.stats = layout.Open(layoutResolver{f.layouts(), f}, parsed.Layout, stored), container.DecodeStatistics(parsed.Statistics, columns)
	return f.checkEncrypted()
}

// restoreNames gives the fields of the dtypes the names that the writer's caller gave them, which repeat.
func (f *File) restoreNames(dtypes ...*dtype.DType) error {
	encoded := f.footer.parsed.NamedDTypes
	for i, dt := range dtypes {
		named, err := wire.DecodeDType(encoded[min(i, len(encoded)-1)], f.limits)
		if err != nil {
			return err
		}
		if !retype.DistinctNames(named).Equal(*dt) {
			return format.Corruptf("they do not fit the file's own dtype")
		}
		*dt = named
	}
	return nil
}

// Close closes a file from [Open]. For one from [New] it does nothing.
func (f *File) Close() error {
	if f.close == nil {
		return nil
	}
	return f.close()
}

// DType returns the type of the rows, which is usually a struct of columns.
func (f *File) DType() dtype.DType { return f.dt }

// NumRows returns the number of rows.
func (f *File) NumRows() int64 { return int64(f.root.Len()) }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.footer.size }

// Registry returns the plugins that the file is read with.
func (f *File) Registry() *registry.Registry { return f.registry }

// Footer returns the parsed footer.
func (f *File) Footer() *Footer { return f.footer }

// Usage returns all that has been read from the source, opening included.
func (f *File) Usage() Usage { return f.usage.load() }

// HasChecksums reports whether reads are verified against checksums in the file.
func (f *File) HasChecksums() bool { return f.footer.parsed.Checksummed && !f.noVerify }

func (f *File) newExec(ctx context.Context) *array.Exec { return array.NewExec(ctx, f.limits) }
