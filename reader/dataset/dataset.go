// Package dataset reads a folder, a prefix or a pattern of Vortex files as one table.
//
// It finds files in a [Store]. [Disk] is the local one, and package compat/blob has those in
// the cloud. [reader.Union] says how the files' columns are matched.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Store is a place that holds files under keys, whose parts are separated by slashes.
type Store interface {
	// List returns the keys below a folder, which is empty or ends in a slash, down to the
	// given depth: 1 for the folder's own files, and 0 for all. It may return deeper ones too.
	List(ctx context.Context, folder string, depth int) ([]string, error)
	// Open returns one file. If there is none, the error is an [fs.ErrNotExist].
	Open(ctx context.Context, key string) (Object, error)
	// Name returns a key as messages should show it.
	Name(key string) string
}

// Object is a file as it was when it was opened. It needs no closing.
type Object interface {
	// Source fails with [ErrChanged] once the file has been replaced or removed.
	reader.Source
	// Version differs between two objects of one key if the file changed in between.
	Version() string
}

// ErrChanged reports a file that was replaced or removed while it was being read.
var ErrChanged = folders.ErrChanged

// Open returns the files that [Find] finds as one table.
func Open(ctx context.Context, store Store, pattern string, opts ...reader.Option) (*reader.Union, error) {
	keys, err := Find(ctx, store, pattern)
	if err != nil {
		return nil, err
	}
	return reader.NewUnion(ctx, partsOf(store, keys), opts...)
}

// OpenPartitioned is [Open] with a column for each key of the folders named key=value, after those
// of the files. A filter on those columns skips files by their names alone; with
// [reader.OpenAsNeeded], such files are never opened.
func OpenPartitioned(ctx context.Context, store Store, pattern string, opts ...reader.Option) (*reader.Union, error) {
	keys, err := Find(ctx, store, pattern)
	if err != nil {
		return nil, err
	}
	parts, err := Partitions(ctx, store, keys, reader.RegistryOf(opts...))
	if err != nil {
		return nil, err
	}
	return reader.NewUnion(ctx, parts, opts...)
}

// Partitions returns files as parts for [reader.NewUnion], with the values of the key=value folders
// in their paths as constants. A key has the dtype that package writer/folder recorded. Failing
// that it is i64 or a date if all its values are spelled as those print, and else text.
func Partitions(ctx context.Context, store Store, keys []string, r *registry.Registry) ([]reader.Part, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	paths, keyOf := pathsOf(store, keys)
	constants, err := folders.Constants(ctx, paths, func(path string) (folders.Source, error) { return store.Open(ctx, keyOf(path)) }, r.NamedType)
	if err != nil {
		return nil, err
	}
	parts := partsOf(store, keys)
	for i := range parts {
		parts[i].Constants = constants[i]
	}
	return parts, nil
}

// pathsOf returns the names that files have in their store, and the way back. Over HTTP a key is escaped as in a URL.
func pathsOf(store Store, keys []string) (paths []string, keyOf func(path string) string) {
	if root := store.Name(""); !strings.HasPrefix(root, "http://") && !strings.HasPrefix(root, "https://") {
		return keys, func(path string) string { return path }
	}
	for _, key := range keys {
		path, _ := url.PathUnescape(key) // one that is not valid cannot be opened either
		paths = append(paths, path)
	}
	return paths, func(path string) string { return (&url.URL{Path: path}).EscapedPath() }
}

func partsOf(store Store, keys []string) []reader.Part {
	parts := make([]reader.Part, len(keys))
	for i, key := range keys {
		parts[i] = reader.Part{Name: store.Name(key), Open: func(ctx context.Context) (reader.Source, error) { return store.Open(ctx, key) }}
	}
	return parts
}

// Find returns, in the order of their bytes, the keys that a pattern stands for:
//
//   - A file's key stands for that file.
//   - A folder stands for the .vortex files at any depth below it.
//   - A glob stands for the files that it matches. It may have *, ?, [a-z], {a,b}, and **
//     for any number of folders. If it matches only folders, it stands for those.
//
// Below the part of the pattern that is spelled out, files and folders whose names begin with
// a dot or an underscore are left out: they are the markers and unfinished work of other tools.
// If nothing is found, the error is an [fs.ErrNotExist]. A table that package writer/folder has
// not finished is a [format.ErrCorrupt].
func Find(ctx context.Context, store Store, pattern string) ([]string, error) {
	// The name of a file or a folder may itself look like a glob, so those come first.
	var notFile error
	if pattern != "" && !strings.HasSuffix(pattern, "/") {
		_, notFile = store.Open(ctx, pattern)
		if notFile == nil {
			return []string{pattern}, nil
		}
		// S3 answers "forbidden" for a missing key, unless the caller may list the whole bucket.
		if !errors.Is(notFile, fs.ErrNotExist) && !errors.Is(notFile, fs.ErrPermission) && !IsGlob(pattern) {
			return nil, notFile
		}
	}
	keys, err := inFolder(ctx, store, pattern)
	if len(keys) == 0 && IsGlob(pattern) {
		keys, err = matching(ctx, store, pattern)
	}
	if len(keys) == 0 && IsGlob(pattern) && err == nil {
		keys, err = matching(ctx, store, strings.TrimSuffix(pattern, "/")+"/**/*.vortex")
	}
	switch {
	case len(keys) == 0 && errors.Is(notFile, fs.ErrPermission) && !IsGlob(pattern):
		return nil, notFile
	case errors.Is(err, format.ErrUnsupported) && notFile != nil && !IsGlob(pattern):
		return nil, notFile
	case err != nil:
		return nil, err
	case len(keys) == 0:
		return nil, notFound(store.Name(pattern))
	}
	slices.Sort(keys)
	return keys, nil
}

// IsGlob reports whether a pattern has any character that a glob gives a meaning to.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

type notFound string

func (name notFound) Error() string { return fmt.Sprintf("%s: no Vortex files found", string(name)) }
func (notFound) Unwrap() []error    { return []error{format.ErrIO, fs.ErrNotExist} }

func inFolder(ctx context.Context, store Store, folder string) ([]string, error) {
	if folder != "" {
		folder = strings.TrimSuffix(folder, "/") + "/"
	}
	keys, err := store.List(ctx, folder, 0)
	marked := folders.Unfinished(keys)
	keys = folders.VortexFiles(folder, keys)
	return keys, cmp.Or(err, folders.CheckFinished(marked, keys, store.Name))
}

func matching(ctx context.Context, store Store, pattern string) ([]string, error) {
	folder := pattern[:strings.LastIndex(pattern[:strings.IndexAny(pattern, "*?[{")], "/")+1]
	glob := pattern[len(folder):]
	if !doublestar.ValidatePattern(glob) {
		return nil, format.Invalidf("%s is not a valid glob", store.Name(pattern))
	}
	depth := strings.Count(glob, "/") + 1
	if strings.Contains(glob, "**") {
		depth = 0
	}
	keys, err := store.List(ctx, folder, depth)
	marked := folders.Unfinished(keys)
	keys = slices.DeleteFunc(keys, func(key string) bool {
		rest := strings.TrimPrefix(key, folder)
		return !doublestar.MatchUnvalidated(glob, rest) || folders.Hidden(rest) && !folders.Hidden(glob)
	})
	return keys, cmp.Or(err, folders.CheckFinished(marked, keys, store.Name))
}
