package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the text formats as file formats that read and write with the given options.
func Plugin(read ReadOptions, write WriteOptions) registry.Plugin {
	p := registry.Plugin{Name: "text"}
	others := map[Format][]string{JSONLines: {"ndjson"}}
	for _, f := range []Format{CSV, TSV, JSONLines, JSON} {
		p.FormatReaders = append(p.FormatReaders, registry.FormatReader{
			Name: string(f), Extensions: others[f], Rereads: true,
			Read: func(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
				return readContents(ctx, in, f, read)
			},
			ReadTogether: func(ctx context.Context, ins []registry.FormatInput) ([]*registry.Contents, error) {
				return readTogether(ctx, ins, f, read)
			},
		})
	}
	for _, f := range []Format{CSV, TSV, JSONLines, JSON, Table, Record} {
		p.FormatWriters = append(p.FormatWriters, registry.FormatWriter{
			Name: string(f), Extensions: others[f],
			Write: func(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
				return writeContents(ctx, out, contents, f, write)
			},
		})
	}
	return p
}

func readContents(ctx context.Context, in registry.FormatInput, f Format, o ReadOptions) (*registry.Contents, error) {
	r, err := openReader(ctx, in.Open, f, o)
	if err != nil {
		return nil, err
	}
	tell := func() {
		for _, note := range r.Notes() {
			in.Note(note)
		}
	}
	if r.head == nil {
		tell()
		return &registry.Contents{DType: r.DType(), Recycle: r.recycle, Batches: r.Batches(ctx)}, nil
	}
	return &registry.Contents{DType: r.DType(), Recycle: r.recycle, Batches: func(yield func(array.Array, error) bool) {
		r.Batches(ctx)(yield)
		if r.head == nil { // the guess has held
			tell()
		}
	}}, nil
}

// readTogether surveys every file before it settles the types of any.
func readTogether(ctx context.Context, ins []registry.FormatInput, f Format, o ReadOptions) ([]*registry.Contents, error) {
	readers, found, columns := make([]*Reader, len(ins)), make([]*findings, len(ins)), new(shape)
	bytes := 0
	for i, in := range ins {
		var err error
		if readers[i], err = newReader(ctx, in.Open, f, o); err == nil {
			found[i], err = readers[i].survey(ctx, false)
		}
		if err == nil {
			err = columns.merge(found[i].columns, in.Name, 0)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		bytes += found[i].bytes
	}
	all := make([]*registry.Contents, len(ins))
	told := map[string]bool{}
	for i, r := range readers {
		found[i].bytes = bytes
		var err error
		r.known, err = r.settleAmong(found[i], columns)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ins[i].Name, err)
		}
		for _, note := range slices.DeleteFunc(r.Notes(), func(note string) bool { return told[note] }) {
			told[note] = true
			ins[i].Note(ins[i].Name + ": " + note)
		}
		all[i] = &registry.Contents{DType: r.DType(), Recycle: r.recycle, Batches: r.Batches(ctx)}
	}
	return all, nil
}

func writeContents(ctx context.Context, out registry.FormatOutput, contents *registry.Contents, f Format, o WriteOptions) error {
	w, err := NewWriter(ctx, out, f, contents.DType, o)
	if err != nil {
		return err
	}
	started := false
	for a, err := range contents.Batches {
		if err != nil && started {
			return cmp.Or(w.flushHeld(), err)
		}
		if err == nil {
			err = w.Write(a)
		}
		if err != nil {
			return err
		}
		started = true
	}
	err = w.Close()
	if table, ok := w.style.(*tableStyle); ok && table.hidden > 0 {
		out.Note(fmt.Sprintf("%d more %s not fit; use reader.Columns, or the format record",
			table.hidden, pick(table.hidden == 1, "column does", "columns do")))
	}
	return err
}
