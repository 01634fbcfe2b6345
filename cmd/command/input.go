package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// inputFlags say how the locations given as IN are read. Every command that takes any format has them.
type inputFlags struct {
	from   string
	text   textFlags
	folder folderInputFlags
}

func (f *inputFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "from", "", "read as `FORMAT` what has no telling extension, as in csv or jsonl.gz")
	completeFlag(cmd, "from", convert.Options{}.FormatNames()...)
	f.text.addTo(cmd)
	f.folder.addTo(cmd)
}

// inputs are the locations that make one table.
type inputs struct {
	locations []string
	// formats has that of each location, or "" if nothing names one.
	formats    []convert.Format
	options    convert.Options
	meter      meter
	notes      []string
	partitions bool
	// keyFolder is a folder such as day=3 that holds an input, if it is not read as a column.
	keyFolder string
	// rewrites says that the rows are to be stored again, and not only looked at.
	rewrites bool
	// expected is the options of the one scan that will be made, if they are known.
	expected []reader.ScanOption
}

// inputs checks the flags against the locations. It opens nothing.
func (f *inputFlags) inputs(cmd *cobra.Command, locations []string, p *pluginSet) (*inputs, error) {
	in := &inputs{locations: locations, formats: make([]convert.Format, len(locations))}
	in.options = convert.Options{Registry: p.registry, Read: p.reading, RequireEncrypted: p.mustBeEncrypted}
	in.options.Note = func(note string) { in.notes = append(in.notes, note) }
	if i := slices.Index(locations, standardStream); i >= 0 && slices.Contains(locations[i+1:], standardStream) {
		return nil, usagef("standard input can be read only once")
	}
	for i, location := range locations {
		in.formats[i], _ = in.options.FormatOf(shown(location))
	}
	if cmd.Flags().Changed("from") {
		from, err := in.options.ParseFormat(f.from)
		if err != nil {
			return nil, usagef("--from: %w", err)
		}
		// If every location has an extension, the flag can only mean to overrule them.
		overrules := !slices.Contains(in.formats, "")
		for i := range in.formats {
			if overrules || in.formats[i] == "" {
				in.formats[i] = from
			}
		}
	}
	f.folder.apply(cmd, in)
	return in, f.text.apply(&in.options, in.formats)
}

// printNotes prints what the formats had to say.
func (in *inputs) printNotes(cmd *cobra.Command) {
	for _, note := range in.notes {
		printNote(cmd, note)
	}
	in.notes = nil
}

// String names the inputs in a message.
func (in *inputs) String() string {
	name := in.locations[0]
	if name == standardStream {
		name = "standard input"
	}
	if len(in.locations) > 1 {
		return fmt.Sprintf("%s and %d more", name, len(in.locations)-1)
	}
	return name
}

// open returns all the inputs as one table.
func (in *inputs) open(ctx context.Context) (*convert.Input, error) {
	if in.partitions {
		return in.openPartitioned(ctx)
	}
	var sources []convert.Source
	for i, location := range in.locations {
		found, err := in.find(ctx, location, in.formats[i])
		if err != nil {
			return nil, err
		}
		if found.union != nil {
			return in.openUnion(ctx, *found.union)
		}
		sources = append(sources, found.sources...)
	}
	input, err := convert.OpenAll(ctx, sources, in.options)
	if errors.Is(err, format.ErrNotVortex) && slices.ContainsFunc(in.locations, isWebFolder) {
		err = fmt.Errorf("%w; %w", err, errNoListing)
	} else if errors.Is(err, format.ErrNotVortex) && slices.Contains(in.formats, "") {
		err = fmt.Errorf("%w; %w", err, errUnnamedFormat)
	}
	if err != nil && len(sources) == 1 {
		err = fmt.Errorf("%s: %w", sources[0].Name, err)
	}
	return input, err
}

var (
	errUnnamedFormat = errors.New("--from names another format")
	errNoListing     = errors.New("HTTP cannot list a folder, so name each file")
)

func (in *inputs) openUnion(ctx context.Context, p place) (*convert.Input, error) {
	union, err := dataset.Open(ctx, meteredStore{p.store, &in.meter}, p.key, in.options.Read...)
	if err != nil {
		return nil, err
	}
	return convert.FromScan(union, in.options)
}

// found is what a location stands for: some files, or a folder of Vortex files that is the only input.
type found struct {
	sources []convert.Source
	union   *place
}

func (in *inputs) find(ctx context.Context, location string, f convert.Format) (found, error) {
	one := convert.Source{Name: shown(location), Format: cmp.Or(f, convert.Vortex)}
	if location == standardStream {
		one.Name, one.Pipe = "standard input", in.pipe(ctx, func(w io.Writer) error { return copyFrom(w, os.Stdin) })
		return found{sources: []convert.Source{one}}, nil
	}
	p, err := locate(ctx, location)
	if err != nil {
		return found{}, err
	}
	source, err := p.openFile(ctx)
	switch {
	case err == nil:
		source = in.meter.watch(source)
		one.Open = func(context.Context) (reader.Source, error) { return source, nil }
	case errors.Is(err, errPipe):
		one.Pipe = in.pipe(ctx, func(w io.Writer) error { return copyFile(w, location) })
	case errors.Is(err, blob.ErrNoRanges):
		server, _ := p.store.(*blob.Store)
		one.Pipe = in.pipe(ctx, func(w io.Writer) error { return server.Download(ctx, p.key, w) })
	case p.mayBeMany(err):
		return in.findMany(ctx, p, f)
	case errors.Is(err, fs.ErrNotExist) && isWebFolder(location):
		return found{}, fmt.Errorf("%w; %w", err, errNoListing)
	default:
		return found{}, err
	}
	return found{sources: []convert.Source{one}}, nil
}

// findMany returns the files of a folder, a prefix or a glob.
func (in *inputs) findMany(ctx context.Context, p place, f convert.Format) (found, error) {
	keys, err := p.keys(ctx, f)
	if err != nil {
		return found{}, err
	}
	sources := in.sourcesOf(p.store, keys, f)
	in.noteKeys(keys)
	allVortex := !slices.ContainsFunc(sources, func(s convert.Source) bool { return s.Format != convert.Vortex })
	// Files are cast one by one, so that a cast can make them agree.
	if len(in.locations) == 1 && allVortex && len(in.options.Cast) == 0 {
		return found{union: &p}, nil
	}
	return found{sources: sources}, nil
}

func (in *inputs) sourcesOf(unmetered dataset.Store, keys []string, f convert.Format) []convert.Source {
	store := meteredStore{unmetered, &in.meter}
	sources := make([]convert.Source, len(keys))
	for i, key := range keys {
		own, _ := in.options.FormatOf(key)
		sources[i] = convert.Source{
			Name: store.Name(key), Format: cmp.Or(f, own, convert.Vortex),
			Open: func(ctx context.Context) (reader.Source, error) { return store.Open(ctx, key) },
		}
		if own.Plain() == f.Plain() && f != "" {
			sources[i].Format = own // some may be compressed
		}
	}
	return sources
}

// keys returns the files that a place stands for. Those of a folder are the ones of the given format.
func (p place) keys(ctx context.Context, f convert.Format) ([]string, error) {
	keys, err := dataset.Find(ctx, p.store, p.key)
	if f == "" || f == convert.Vortex {
		return keys, err
	}
	if !dataset.IsGlob(p.key) && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		keys, err = dataset.Find(ctx, p.store, path.Join(p.key, "**", "*."+string(f.Plain())+"{,.gz,.zst}"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no .%s files found", p, f.Plain())
	}
	return keys, err
}

func (in *inputs) pipe(ctx context.Context, write func(io.Writer) error) io.Reader {
	in.meter.unsized.Store(true)
	return meteredPipe{pipeOf(ctx, write), &in.meter}
}

func copyFile(w io.Writer, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return copyFrom(w, file)
}

func copyFrom(w io.Writer, file *os.File) error {
	if _, err := io.Copy(w, file); err != nil {
		return fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	return nil
}
