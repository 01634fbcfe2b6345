package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// A location is what the command line gives for FILE, IN or OUT: a path or a URL, of a file or
// of a folder, prefix or glob of Vortex files. Only this file and location_output.go know what it can be.

// isURL takes any scheme, so that one we lack is refused as such, and its secrets are kept too.
var isURL = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`).MatchString

// shown returns a location without its credentials and query.
func shown(location string) string {
	if isURL(location) {
		return blob.Redact(location)
	}
	return location
}

// withoutSecrets returns a message in which each of the arguments is as it may be shown, quoted or not.
func withoutSecrets(message string, args []string) string {
	// One URL may be the start of another.
	for _, arg := range slices.Backward(slices.Sorted(slices.Values(args))) {
		if safe := shown(arg); safe != arg {
			message = strings.NewReplacer(strconv.Quote(arg), strconv.Quote(safe), arg, safe).Replace(message)
		}
	}
	return message
}

// formatOf returns the format that a location's extension names.
func formatOf(location string) (convert.Format, error) { return convert.FormatOf(shown(location)) }

// place is a location as a store knows it.
type place struct {
	store dataset.Store
	key   string
}

func locate(ctx context.Context, location string) (place, error) {
	if !isURL(location) {
		return place{dataset.Disk{}, filepath.ToSlash(location)}, nil
	}
	store, key, err := blob.Resolve(ctx, location, blob.Settings{})
	return place{store, key}, err
}

func (p place) String() string { return p.store.Name(p.key) }
func (p place) isLocal() bool  { return p.store == dataset.Disk{} }
func (p place) isWeb() bool    { return strings.HasPrefix(p.store.Name(""), "http") }

// contents is what is at a location: the bytes of one file, or else a union of files.
type contents struct {
	source reader.Source
	union  *reader.Union
	io.Closer
}

var nothingToClose = io.NopCloser(nil)

// openLocation opens the file at a location or, if there is none, the Vortex files that it stands for.
func openLocation(ctx context.Context, location string, options ...reader.Option) (contents, error) {
	p, err := locate(ctx, location)
	if err != nil {
		return contents{}, err
	}
	one, err := p.openFile(ctx)
	if err == nil || !p.mayBeMany(err) {
		return one, err
	}
	if f, unknown := formatOf(location); unknown == nil && f != convert.Vortex {
		return contents{}, fmt.Errorf("%s is not a regular file, and only Vortex files are read as one table", p)
	}
	union, err := dataset.Open(ctx, p.store, p.key, options...)
	return contents{union: union, Closer: nothingToClose}, err
}

var errFolder = errors.New("a folder")

// mayBeMany reports whether a place that could not be opened as a file may stand for several.
func (p place) mayBeMany(notFile error) bool {
	switch {
	case p.isWeb():
		return false
	case errors.Is(notFile, errFolder), dataset.IsGlob(p.key):
		return true
	}
	// In a bucket, only a listing tells a prefix from a file that is missing.
	f, unknown := convert.FormatOf(p.key)
	return !p.isLocal() && errors.Is(notFile, fs.ErrNotExist) && (unknown != nil || f == convert.Vortex)
}

func (p place) openFile(ctx context.Context) (contents, error) {
	if p.isLocal() {
		return openLocalFile(p.String())
	}
	if !p.isWeb() && (p.key == "" || strings.HasSuffix(p.key, "/")) {
		return contents{}, errFolder
	}
	object, err := p.store.Open(ctx, p.key)
	return contents{source: object, Closer: nothingToClose}, err
}

func openLocalFile(name string) (contents, error) {
	// Opening a named pipe would wait for its writer, so look first.
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return contents{}, errFolder
	} else if err == nil && !info.Mode().IsRegular() {
		return contents{}, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return contents{}, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return contents{}, err
	}
	return contents{source: reader.ReaderAt(file, info.Size()), Closer: file}, nil
}

// table is Vortex data that is open for scanning.
type table struct {
	convert.Scanner
	io.Closer
	// usage returns all that has been read, opening included.
	usage func() reader.Usage
}

// openTable opens a Vortex stream if the extension says so, and otherwise one or many Vortex files.
func openTable(ctx context.Context, location string, options ...reader.Option) (*table, error) {
	c, err := openLocation(ctx, location, options...)
	if err != nil {
		return nil, err
	}
	if c.union != nil {
		return &table{c.union, c, c.union.Usage}, nil
	}
	metered := &meteredSource{Source: c.source}
	f, _ := formatOf(location)
	scanner, err := convert.OpenScanner(ctx, metered, f, options...)
	if err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return &table{scanner, c, metered.usage}, nil
}

// openInput opens a table of any format, to be converted. It shows the reading of a file on a progress bar.
func openInput(ctx context.Context, location string, o convert.Options, bar *progress) (*convert.Input, io.Closer, error) {
	f, unknown := formatOf(location)
	c, err := openLocation(ctx, location, o.Read...)
	if err != nil {
		if name := shown(location); unknown != nil && errors.Is(err, fs.ErrNotExist) && path.Ext(name) != "" && !dataset.IsGlob(name) {
			err = usageError{unknown}
		}
		return nil, nil, err
	}
	var input *convert.Input
	switch {
	case c.union != nil:
		input, err = convert.FromScan(c.union, o)
	case unknown != nil:
		_ = c.Close()
		return nil, nil, usageError{unknown}
	default:
		input, err = convert.Open(ctx, bar.watch(c.source, f), f, o)
	}
	if err != nil {
		_ = c.Close()
		return nil, nil, fmt.Errorf("%s: %w", location, err)
	}
	return input, c, nil
}
