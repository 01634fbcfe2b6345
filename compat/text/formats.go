package text

import (
	"cmp"
	"context"

	"github.com/vortex/vortex/registry"
)

// Plugin returns the text formats as file formats that read and write with the given options.
func Plugin(read ReadOptions, write WriteOptions) registry.Plugin {
	p := registry.Plugin{Name: "text"}
	others := map[Format][]string{JSONLines: {"ndjson"}}
	for _, f := range []Format{CSV, TSV, JSONLines} {
		p.FormatReaders = append(p.FormatReaders, registry.FormatReader{
			Name: string(f), Extensions: others[f], Rereads: true,
			Read: func(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
				section, err := in.Section()
				if err != nil {
					return nil, err
				}
				r, err := NewReader(ctx, section, f, read)
				if err != nil {
					return nil, err
				}
				for _, note := range r.Notes() {
					in.Note(note)
				}
				return &registry.Contents{DType: r.DType(), Batches: r.Batches(ctx)}, nil
			},
		})
	}
	for _, f := range []Format{CSV, TSV, JSONLines, Table} {
		p.FormatWriters = append(p.FormatWriters, registry.FormatWriter{
			Name: string(f), Extensions: others[f],
			Write: func(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
				return writeContents(ctx, out, contents, f, write)
			},
		})
	}
	return p
}

func writeContents(ctx context.Context, out registry.FormatOutput, contents *registry.Contents, f Format, o WriteOptions) error {
	w, err := NewWriter(ctx, out, f, contents.DType, o)
	if err != nil {
		return err
	}
	started := false
	for a, err := range contents.Batches {
		if err != nil && started {
			return cmp.Or(w.flushAll(), err)
		}
		if err == nil {
			err = w.Write(a)
		}
		if err != nil {
			return err
		}
		started = true
	}
	return w.Close()
}
