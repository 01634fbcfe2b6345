package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// A location is what the command line gives for FILE, IN or OUT: a path or a URL, of a file or
// of a folder, prefix or glob.

// isURL takes any scheme, so that one we lack is refused as such, and its secrets are kept too.
var isURL = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`).MatchString

// shown returns a location without its credentials and query.
func shown(location string) string {
	if isURL(location) {
		return blob.Redact(location)
	}
	return location
}

// isWebFolder reports whether an HTTP URL looks like that of a folder or a glob.
func isWebFolder(location string) bool {
	name := shown(location)
	return isURL(name) && strings.HasPrefix(name, "http") && (strings.HasSuffix(name, "/") || strings.Contains(name, "*"))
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

var (
	errFolder = errors.New("a folder")
	errPipe   = errors.New("not a regular file")
)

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

// openFile returns the bytes of the one file at a place.
func (p place) openFile(ctx context.Context) (reader.Source, error) {
	if p.isLocal() {
		return openLocalFile(p.String())
	}
	if !p.isWeb() && (p.key == "" || strings.HasSuffix(p.key, "/")) {
		return nil, errFolder
	}
	return p.store.Open(ctx, p.key)
}

// openLocalFile leaves the file to be closed when it is no longer reachable.
func openLocalFile(name string) (reader.Source, error) {
	// Opening a named pipe would wait for its writer, so look first.
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, errFolder
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %w", name, errPipe)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return reader.ReaderAt(file, info.Size()), nil
}

// table is Vortex data that is open for scanning.
type table struct {
	convert.Scanner
	close func()
}

func (t *table) Close() error {
	t.close()
	return nil
}

// openTable opens a Vortex stream if the extension says so, and otherwise one or many Vortex files.
func openTable(ctx context.Context, location string, options ...reader.Option) (*table, error) {
	in := inputs{locations: []string{location}, formats: []convert.Format{convert.Vortex}, options: convert.Options{Read: options}}
	named, _ := convert.FormatOf(shown(location))
	if named.Plain() == convert.Vortex || named.Plain() == convert.VortexStream {
		in.formats[0] = named
	}
	input, err := in.open(ctx)
	if errors.Is(err, format.ErrNotVortex) && isText(named) {
		err = fmt.Errorf("%w; if it is .%s as its name says, run vortex convert", err, named)
	}
	if err != nil {
		return nil, err
	}
	return &table{input.Scanner(), input.Close}, nil
}
