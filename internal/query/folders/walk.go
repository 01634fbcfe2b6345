package folders

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vortex/vortex/format"
)

// walk lists a folder on disk, and the folders that links in it lead to.
type walk struct {
	root  string // as a key
	depth int
	keys  []string
	// links are followed last, so that a folder that has two names is listed under its own.
	links []string
	// seen has the real paths of the folders listed.
	seen map[string]bool
}

// List returns the keys below a folder on disk, as a dataset.Store does.
func List(ctx context.Context, folder string, depth int) ([]string, error) {
	w := walk{root: folder, depth: depth, links: []string{""}, seen: map[string]bool{}}
	var top string
	for i := 0; i < len(w.links); i++ {
		target, err := realPath(folder + w.links[i] + ".")
		switch {
		case absent(err):
			continue
		case err != nil:
			return nil, w.failed(err)
		case i == 0:
			top = target
		case strings.HasPrefix(top, target): // a link to a folder above is a loop
			continue
		}
		if err := w.list(ctx, w.links[i], target); err != nil {
			return nil, err
		}
	}
	return w.keys, nil
}

// realPath returns a folder's absolute path, free of links, with a separator at its end.
func realPath(folder string) (string, error) {
	path, err := filepath.EvalSymlinks(folder)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path) // the working directory may have links too
	}
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(path, separator) + separator, err
}

// list adds the files below a folder, which is named from the root and lies at target.
func (w *walk) list(ctx context.Context, folder, target string) error {
	// A depth comes from a glob, which may match either name of a folder. Hidden names are dropped later.
	if w.depth == 0 && !Hidden(folder) {
		if w.seen[target] {
			return nil
		}
		w.seen[target] = true
	}
	entries, err := os.ReadDir(target)
	if absent(err) || errors.Is(err, fs.ErrPermission) && Hidden(folder) {
		return nil
	}
	if err != nil {
		return w.failed(err)
	}
	for _, entry := range entries {
		name := folder + entry.Name()
		linked := entry.Type()&fs.ModeSymlink != 0 && isFolder(target+entry.Name())
		switch {
		case !entry.IsDir() && !linked:
			w.keys = append(w.keys, w.root+name)
		case strings.Count(name, "/")+1 == w.depth, linked && w.depth == 0 && Hidden(name):
		case linked:
			w.links = append(w.links, name+"/")
		default:
			if err := w.list(ctx, name+"/", target+entry.Name()+string(filepath.Separator)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (w *walk) failed(err error) error {
	return fmt.Errorf("%w: listing %s: %w", format.ErrIO, filepath.Clean(w.root+"."), err)
}
