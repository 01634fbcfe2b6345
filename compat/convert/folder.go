package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
	"github.com/vortex/vortex/writer/folder"
)

// WriteFolder writes the rows as a new table of files of the given format, below a folder of the
// store, and closes the input. It is [folder.Whole], with replace; the options partition and size the files.
//
// With [Options.CopySegments], a Vortex file that the selection leaves whole is copied without being decoded, unless it is tiny.
func (in *Input) WriteFolder(ctx context.Context, store folder.Store, key string, f Format, replace bool, opts ...folder.Option) error {
	defer in.Close()
	in, err := in.protected(ctx, f)
	if err != nil {
		return err
	}
	metadata, err := in.Metadata(ctx)
	if err != nil {
		return err
	}
	indexes := in.sharedIndexes(ctx)
	open := func(ctx context.Context, w io.Writer, dt dtype.DType, opts ...writer.Option) (folder.FileWriter, error) {
		if f == Vortex {
			return startFile(ctx, w, dt, metadata, append(in.indexOptions(ctx, indexes, dt), opts...))
		}
		return startPushed(ctx, w, f, &registry.Contents{DType: dt, Metadata: metadata}, in.options), nil
	}
	out, err := folder.Create(ctx, store, key, in.dt, append([]folder.Option{
		folder.Registry(in.options.Registry), folder.Writing(in.fileOptions(ctx)...),
		folder.Format("."+string(f), open), folder.Whole(replace),
	}, opts...)...)
	if err != nil {
		return err
	}
	defer out.Abort()
	done := false
	if union, ok := in.scanner.(*reader.Union); ok && f == Vortex && in.options.CopySegments {
		done, err = in.fileByFile(ctx, union, out)
	}
	if !done {
		err = in.each(ctx, out.Write)
	}
	if err != nil {
		return err
	}
	return out.Close()
}

func startFile(ctx context.Context, w io.Writer, dt dtype.DType, metadata map[string][]byte, opts []writer.Option) (folder.FileWriter, error) {
	out, err := writer.New(ctx, w, dt, opts...)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if err := out.SetMetadata(key, metadata[key]); err != nil {
			out.Abort()
			return nil, err
		}
	}
	return out, nil
}

// fileByFile copies the files that it can, and scans the others. It declines a selection that needs all the rows together.
func (in *Input) fileByFile(ctx context.Context, union *reader.Union, out *folder.Writer) (done bool, _ error) {
	for m, err := range union.Members(ctx, in.selection...) {
		if !done && errors.Is(err, format.ErrUnsupported) {
			return false, nil
		}
		copied := false
		done = true
		if err == nil && in.mayCopy(m) && (in.options.NoCompress || !isWorthDecoding(m.File)) {
			copied, err = out.Copy(m.File, m.Constants)
		}
		if err == nil && !copied {
			alone := *in
			alone.scanner = m.Table
			err = alone.each(ctx, out.Write)
		}
		if err != nil {
			return true, err
		}
	}
	return true, nil
}

// isWorthDecoding reports whether a file can be decoded, and its copy would be mostly overhead or keep an encoding that is only read.
func isWorthDecoding(f *reader.File) bool {
	const fewRows, fewBytes = 1024, 64 << 10
	unknown := func(id format.WireID) bool {
		_, err := f.Registry().ArrayReader(id)
		return err != nil
	}
	readOnly := func(id format.WireID) bool {
		writes := func(w registry.Writer) bool { return slices.Contains(w.IDs, id) }
		return !slices.ContainsFunc(f.Registry().Plugins(), func(p registry.Plugin) bool { return slices.ContainsFunc(p.Writers, writes) })
	}
	tiny := f.NumRows() < fewRows && f.Size() < fewBytes && len(f.EncryptedColumns()) == 0
	return (tiny || slices.ContainsFunc(f.ArrayIDs(), readOnly)) && !slices.ContainsFunc(f.ArrayIDs(), unknown)
}

// pushed gives arrays one by one to the writer of a format, which wants to ask for them.
type pushed struct {
	arrays chan array.Array
	used   chan struct{}
	end    func()
	cancel context.CancelFunc
	// err is set by the time done is closed.
	done chan struct{}
	err  error
}

func startPushed(ctx context.Context, w io.Writer, f Format, contents *registry.Contents, o Options) *pushed {
	ctx, cancel := context.WithCancel(ctx)
	p := &pushed{arrays: make(chan array.Array), used: make(chan struct{}, 1), cancel: cancel, done: make(chan struct{})}
	p.end = sync.OnceFunc(func() { close(p.arrays) })
	contents.Batches = func(yield func(array.Array, error) bool) {
		for a := range p.arrays {
			if !yield(a, nil) {
				return
			}
			p.used <- struct{}{}
		}
	}
	o.Note = nil // every file would say the same, and several at once
	go func() {
		defer close(p.done)
		p.err = safely.Do(func() error { return FromContents(contents, o).Write(ctx, w, f) })
	}()
	return p
}

func (p *pushed) Write(a array.Array) error {
	select {
	case p.arrays <- a:
	case <-p.done:
	}
	select {
	case <-p.used:
		return nil
	case <-p.done:
		return cmp.Or(p.err, fmt.Errorf("%w: the writer of the format stopped before the last row", format.ErrPlugin))
	}
}

func (p *pushed) Close() error {
	p.end()
	<-p.done
	return p.err
}

func (p *pushed) Abort() {
	p.cancel()
	_ = p.Close()
}
