package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Open starts reading a table of the given format.
func Open(ctx context.Context, source reader.Source, f Format, o Options) (*Input, error) {
	return OpenAll(ctx, []Source{{Format: f, Open: func(context.Context) (reader.Source, error) { return source, nil }}}, o)
}

// OpenAll starts reading files of any formats as one table, in their order. Their columns match
// as in a [reader.Union], and text files of one format get one type for each column.
func OpenAll(ctx context.Context, sources []Source, o Options) (*Input, error) {
	op := opener{Options: o.withDefaults(), cleanup: new(cleanup)}
	for _, s := range sources {
		op.files = append(op.files, &sourceBytes{Source: s, cleanup: op.cleanup})
	}
	in, err := op.all(ctx)
	if err != nil {
		op.cleanup.run()
		return nil, err
	}
	in.cleanup = op.cleanup
	if r, _ := op.formatReader(op.files[0].Format.Plain()); op.ReadText.OnePass && len(op.files) == 1 && r.Rereads {
		op.ReadText.OnePass = false
		in.again = op.all
	}
	return in, nil
}

// opener is the state of [OpenAll].
type opener struct {
	Options
	files   []*sourceBytes
	cleanup *cleanup
}

func (op *opener) all(ctx context.Context) (*Input, error) {
	if len(op.files) == 1 && op.files[0].Constants.IsNull() {
		return op.one(ctx, op.files[0])
	}
	needsStream := func(s *sourceBytes) bool { return s.Format != Vortex || s.Pipe != nil }
	if len(op.Cast) == 0 && !slices.ContainsFunc(op.files, needsStream) {
		return op.union(ctx)
	}
	op.dropUnneeded(ctx)
	inputs, err := op.together(ctx)
	if err != nil {
		return nil, err
	}
	pieces := make([]reader.Piece, len(op.files))
	var metadata map[string][]byte
	var secret []reader.EncryptedColumn
	for i, s := range op.files {
		in, opened := inputs[s]
		if !opened {
			in, err = op.deferred(ctx, s)
		}
		if err == nil {
			in, err = in.cast(ctx)
		}
		if err == nil && i == 0 {
			metadata, err = in.schemaEntry(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		pieces[i] = reader.Piece{Name: s.Name, DType: in.dt, Arrays: in.kept(ctx), Constants: s.Constants}
		secret = append(secret, in.secret...)
	}
	stream, err := reader.Concat(pieces, op.readerOptions()...)
	if err != nil {
		return nil, err
	}
	in := &Input{options: op.Options, dt: stream.DType(), scanner: stream, metadata: metadata, secret: secret}
	return in, in.checkCast()
}

// dropUnneeded leaves out the files that their folders' names rule out. If that is all, one stays for its columns.
func (op *opener) dropUnneeded(ctx context.Context) {
	constants := make([]scalar.Scalar, len(op.files))
	for i, s := range op.files {
		constants[i] = s.Constants
	}
	var needed []*sourceBytes
	for i := range reader.NeededFiles(ctx, constants, op.readerOptions()...).All() {
		needed = append(needed, op.files[i])
	}
	if len(needed) == 0 {
		needed = op.files[:1]
	}
	op.files = needed
}

func (op *opener) union(ctx context.Context) (*Input, error) {
	parts := make([]reader.Part, len(op.files))
	for i, s := range op.files {
		parts[i] = reader.Part{Name: s.Name, Open: s.Open, Constants: s.Constants}
	}
	union, err := reader.NewUnion(ctx, parts, op.readerOptions()...)
	if err != nil {
		return nil, err
	}
	return FromScan(union, op.Options)
}

func (op *opener) one(ctx context.Context, s *sourceBytes) (*Input, error) {
	in, err := op.read(ctx, s, op.cleanup)
	if err != nil {
		return nil, err
	}
	return in.Cast(ctx, op.Cast)
}

// read opens one file, and adds to closing what its reader holds.
func (op *opener) read(ctx context.Context, s *sourceBytes, closing *cleanup) (*Input, error) {
	if err := op.admit(s.Format); err != nil {
		return nil, err
	}
	var scanner Scanner
	switch s.Format.Plain() {
	case Vortex:
		source, err := s.random(ctx)
		if err != nil {
			return nil, err
		}
		if scanner, err = reader.New(ctx, source, op.readerOptions()...); err != nil {
			return nil, err
		}
	case VortexStream:
		r, err := s.sequential(ctx, false)
		if err != nil {
			return nil, err
		}
		if scanner, err = reader.NewStream(r, op.readerOptions()...); err != nil {
			return nil, err
		}
	default:
		return op.readForeign(ctx, s, closing)
	}
	return FromScan(scanner, op.Options)
}

func (op *opener) readForeign(ctx context.Context, s *sourceBytes, closing *cleanup) (*Input, error) {
	r, ok := op.formatReader(s.Format.Plain())
	if !ok {
		return nil, format.Unsupportedf("reading the format %q", s.Format)
	}
	input, err := s.input(ctx, r, op.Options)
	if err != nil {
		return nil, err
	}
	if len(op.files) > 1 {
		input.Note = func(note string) { op.Note(s.Name + ": " + note) }
	}
	var contents *registry.Contents
	err = safely.Do(func() (err error) {
		contents, err = r.Read(ctx, input)
		return err
	})
	if err != nil {
		return nil, err
	}
	return op.adopt(r, contents, closing)
}

func (op *opener) adopt(r registry.FormatReader, contents *registry.Contents, closing *cleanup) (*Input, error) {
	if contents == nil || contents.Batches == nil {
		return nil, fmt.Errorf("%w: the reader of %s gave no contents", format.ErrPlugin, r.Name)
	}
	in := FromContents(contents, op.Options)
	closing.add(in.Close)
	return in, nil
}

// deferred learns the dtype of a file, and opens it again when its turn comes, so that
// many files are not open at once.
func (op *opener) deferred(ctx context.Context, s *sourceBytes) (*Input, error) {
	if s.Pipe != nil {
		in, err := op.read(ctx, s, op.cleanup)
		if err == nil {
			in.secret, err = in.decrypted(ctx)
		}
		return in, err
	}
	var closing cleanup
	defer closing.run()
	first, err := op.read(ctx, s, &closing)
	if err != nil {
		return nil, err
	}
	metadata, err := first.schemaEntry(ctx)
	if err != nil {
		return nil, err
	}
	quiet := *op
	quiet.Note = func(string) {}
	in := FromContents(&registry.Contents{DType: first.dt, Metadata: metadata, Batches: func(yield func(array.Array, error) bool) {
		defer closing.run()
		again, err := quiet.read(ctx, s, &closing)
		if err != nil {
			yield(nil, err)
			return
		}
		again.kept(ctx)(yield)
	}}, op.Options)
	in.secret, err = first.decrypted(ctx)
	return in, err
}

// together opens the files whose formats want to see them all at once.
func (op *opener) together(ctx context.Context) (map[*sourceBytes]*Input, error) {
	inputs := map[*sourceBytes]*Input{}
	for _, r := range op.formats().FormatReaders {
		var group []*sourceBytes
		for _, s := range op.files {
			if s.Format.Plain() == Format(r.Name) && inputs[s] == nil {
				group = append(group, s)
			}
		}
		if first, _ := op.formatReader(Format(r.Name)); first.ReadTogether == nil || len(group) == 0 {
			continue
		}
		all, err := op.readTogether(ctx, r, group)
		if err != nil {
			return nil, err
		}
		for i, s := range group {
			if inputs[s], err = op.adopt(r, all[i], op.cleanup); err != nil {
				return nil, err
			}
		}
	}
	return inputs, nil
}

func (op *opener) readTogether(ctx context.Context, r registry.FormatReader, group []*sourceBytes) (all []*registry.Contents, err error) {
	if err := op.admit(Format(r.Name)); err != nil {
		return nil, err
	}
	ins := make([]registry.FormatInput, len(group))
	for i, s := range group {
		if ins[i], err = s.input(ctx, r, op.Options); err != nil {
			return nil, err
		}
	}
	err = safely.Do(func() (err error) {
		all, err = r.ReadTogether(ctx, ins)
		return err
	})
	if err == nil && len(all) != len(group) {
		err = fmt.Errorf("%w: the reader of %s gave %d tables for %d files", format.ErrPlugin, r.Name, len(all), len(group))
	}
	return all, err
}

// OpenScanner opens a source as a Vortex stream if f is [VortexStream], and otherwise as a Vortex file.
func OpenScanner(ctx context.Context, source reader.Source, f Format, options ...reader.Option) (Scanner, error) {
	if f == VortexStream {
		return reader.NewStream(sequential(ctx, source), options...)
	}
	file, err := reader.New(ctx, source, options...)
	if errors.Is(err, format.ErrNotVortex) && (f == CSV || f == TSV || f == JSONLines) {
		err = fmt.Errorf("%w; if it is .%s as its name says, run vortex convert", err, f)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}
