package folder

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/query/folders"
)

// table is a folder in a store.
type table struct {
	store Store
	// root is empty, or ends in a slash.
	root string
}

// newBatch returns the start of the names of some files. They sort by time, and no two writers share one.
func newBatch() string {
	return "part-" + time.Now().UTC().Format("20060102T150405.000000Z") + "-" + strings.ToLower(rand.Text()[:8])
}

// ourFile matches, below the root, a file that some writer has finished or was writing, and gives its batch.
var ourFile = regexp.MustCompile(`^(?:[^/]*=[^/]*/)*\.?(part-\d{8}T\d{6}\.\d{6}Z-[a-z2-7]{8})-\d{6,}\.[^/]+$`)

// removeFiles removes those of our files, finished or not, whose batch is chosen.
func (t table) removeFiles(ctx context.Context, chosen func(batch string) bool) error {
	keys, err := t.store.List(ctx, t.root, 0)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(8)
	for _, key := range keys {
		if m := ourFile.FindStringSubmatch(strings.TrimPrefix(key, t.root)); m != nil && chosen(m[1]) {
			group.Go(func() error { return t.store.Remove(ctx, key) })
		}
	}
	return group.Wait()
}

func (t table) put(ctx context.Context, name string, data []byte) error {
	file, err := t.store.Create(ctx, t.root+name)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return ioError(err)
	}
	return ioError(file.Commit())
}

// describe stores the dtypes of the keys. A table with none needs no manifest.
func (t table) describe(ctx context.Context, m folders.Manifest) error {
	if len(m.Keys) == 0 {
		return t.store.Remove(ctx, t.root+folders.ManifestName)
	}
	return t.put(ctx, folders.ManifestName, m.Bytes())
}

// join checks that rows with these keys can be added to the table, and describes it if it is new.
func (t table) join(ctx context.Context, own folders.Manifest) error {
	source, err := t.store.Open(ctx, t.root+folders.ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return t.beginPartitions(ctx, own)
	}
	if err != nil {
		return err
	}
	stored, err := folders.ReadManifest(ctx, source)
	same := func(a, b folders.Key) bool {
		return a.Name == b.Name && strings.TrimSuffix(a.DType, "?") == strings.TrimSuffix(b.DType, "?")
	}
	if err == nil && !slices.EqualFunc(stored.Keys, own.Keys, same) {
		return format.Invalidf("%s is partitioned by %s, not by %s", t.store.Name(t.root), stored, own)
	}
	return err
}

// beginPartitions describes a table that has no manifest, unless it has files that no key's folder holds.
func (t table) beginPartitions(ctx context.Context, own folders.Manifest) error {
	if len(own.Keys) == 0 {
		return nil
	}
	keys, err := t.store.List(ctx, t.root, 1)
	if err != nil {
		return err
	}
	for _, key := range folders.VortexFiles(t.root, keys) {
		if !strings.Contains(strings.TrimPrefix(key, t.root), "/") {
			return format.Invalidf("%s is partitioned by nothing, not by %s", t.store.Name(t.root), own)
		}
	}
	return t.describe(ctx, own)
}

// identity names the table whatever the working directory.
func (t table) identity() (string, error) {
	name := t.store.Name(t.root)
	if strings.Contains(name, "://") {
		return name, nil
	}
	return filepath.Abs(name)
}

const unfinishedText = "This table is not whole. It is being written, or that was cut short.\n"

// mark says that the table is unfinished, and reports whether it already was.
func (t table) mark(ctx context.Context, replace bool) (wasMarked bool, err error) {
	keys, err := t.store.List(ctx, t.root, 0)
	if err != nil {
		return false, err
	}
	if len(keys) > 0 && !replace {
		return false, &fs.PathError{Op: "create", Path: t.store.Name(t.root), Err: fs.ErrExist}
	}
	return slices.Contains(keys, t.root+folders.UnfinishedName), t.put(ctx, folders.UnfinishedName, []byte(unfinishedText))
}

func (t table) unmark(ctx context.Context) error {
	return t.store.Remove(ctx, t.root+folders.UnfinishedName)
}
