package convert

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/registry"
)

// Format is a kind of file, named by its usual extension: one of those below, or a plugin's.
// With ".gz" or ".zst" at its end, as in "csv.gz", the file is compressed.
type Format string

// The built-in formats.
const (
	Vortex       Format = "vortex"
	VortexStream Format = "vortex-ipc"
	Parquet      Format = "parquet"
	// Arrow is an Arrow IPC file. An IPC stream reads as one too.
	Arrow       Format = "arrow"
	ArrowStream Format = "arrows"
	CSV         Format = "csv"
	TSV         Format = "tsv"
	JSONLines   Format = "jsonl"
	// JSON is an array of objects. Objects one after another read as one too.
	JSON Format = "json"
	// Table is aligned text for people. It has no extension, and cannot be read.
	Table Format = "table"
	// Record is like Table, with each row by itself.
	Record Format = "record"
)

// Plain returns the format without its compression.
func (f Format) Plain() Format {
	plain, _ := f.split()
	return plain
}

// split returns the format without its compression, and the suffix that names that.
func (f Format) split() (plain Format, suffix string) {
	if suffix = filepath.Ext(string(f)); suffix != gzipSuffix && suffix != zstdSuffix {
		return f, ""
	}
	return f[:len(f)-len(suffix)], suffix
}

// FormatOf returns the built-in format that a file's extension names, in any case.
func FormatOf(path string) (Format, error) { return Options{}.FormatOf(path) }

// FormatOf returns the format that a file's extension names, in any case, among those built in
// and those of the registry.
func (o Options) FormatOf(path string) (Format, error) {
	name, suffix := Format(strings.ToLower(filepath.Base(path))).split()
	f, err := o.ParseFormat(strings.TrimPrefix(filepath.Ext(string(name)), ".") + suffix)
	if err != nil || f.Plain() == Table || f.Plain() == Record {
		return "", format.Invalidf("cannot tell the format of %q: name it .%s", filepath.Base(path), strings.Join(o.FormatNames(), ", ."))
	}
	return f, nil
}

// ParseFormat returns the format of a name or an extension, such as "parquet" or "ndjson.gz".
func (o Options) ParseFormat(name string) (Format, error) {
	plain, suffix := Format(strings.ToLower(name)).split()
	if plain == Vortex || plain == VortexStream {
		return plain + Format(suffix), nil
	}
	if r, ok := o.formatReader(plain); ok {
		return Format(r.Name + suffix), nil
	}
	if w, ok := o.formatWriter(plain); ok {
		return Format(w.Name + suffix), nil
	}
	return "", format.Invalidf("the formats are %s, each also with .gz or .zst, not %q", strings.Join(o.FormatNames(), ", "), name)
}

// FormatNames returns the formats of files that can be read or written.
func (o Options) FormatNames() []string {
	names := []string{string(Vortex), string(VortexStream)}
	all := o.formats()
	for _, r := range all.FormatReaders {
		names = append(names, r.Name)
	}
	for _, w := range all.FormatWriters {
		names = append(names, w.Name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == string(Table) || name == string(Record) })
}

// Plugins returns the built-in formats other than Vortex's own. They need no registering.
func (o Options) Plugins() []registry.Plugin {
	return append(arrowPlugins(), text.Plugin(o.ReadText, o.WriteText))
}

// formats returns the formats of the registry, and after them those built in.
func (o Options) formats() (all registry.Plugin) {
	if o.Registry != nil {
		all.FormatReaders, all.FormatWriters = o.Registry.FormatReaders(), o.Registry.FormatWriters()
	}
	for _, p := range o.Plugins() {
		all.FormatReaders = append(all.FormatReaders, p.FormatReaders...)
		all.FormatWriters = append(all.FormatWriters, p.FormatWriters...)
	}
	return all
}

func (o Options) formatReader(f Format) (registry.FormatReader, bool) {
	for _, r := range o.formats().FormatReaders {
		if r.Name == string(f) || slices.Contains(r.Extensions, string(f)) {
			return r, true
		}
	}
	return registry.FormatReader{}, false
}

func (o Options) formatWriter(f Format) (registry.FormatWriter, bool) {
	for _, w := range o.formats().FormatWriters {
		if w.Name == string(f) || slices.Contains(w.Extensions, string(f)) {
			return w, true
		}
	}
	return registry.FormatWriter{}, false
}
