// Package folders holds what the readers and the writers of a table in a folder agree on:
// which files belong to it, how folder names spell values, and the two files that describe it.
package folders

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
)

// The files at the top of a table's folder. Other tools pass over names that start with an underscore.
const (
	// ManifestName is that of a [Manifest].
	ManifestName = "_vortex_table"
	// UnfinishedName is there for as long as the table lacks rows that it is meant to have.
	UnfinishedName = "_vortex_unfinished"
)

// Manifest says, as JSON, what folder names cannot.
type Manifest struct {
	Keys []Key `json:"keys"`
}

// Key is a column that names folders.
type Key struct {
	Name  string `json:"name"`
	DType string `json:"dtype"`
}

// Source is the bytes of a file, as package reader has them.
type Source interface {
	Size() int64
	ReadRange(ctx context.Context, p []byte, offset int64) error
}

// Bytes returns the manifest as it is stored.
func (m Manifest) Bytes() []byte {
	data, _ := json.Marshal(m) // strings cannot fail
	return append(data, '\n')
}

// String lists the keys for a message.
func (m Manifest) String() string {
	var keys []string
	for _, key := range m.Keys {
		keys = append(keys, key.Name+" "+key.DType)
	}
	return cmp.Or(strings.Join(keys, ", "), "nothing")
}

// ReadManifest reads one.
func ReadManifest(ctx context.Context, source Source) (m Manifest, err error) {
	const largest = 1 << 20
	data := make([]byte, min(source.Size(), largest))
	if err := source.ReadRange(ctx, data, 0); err != nil {
		return m, fmt.Errorf("%w: %s: %w", format.ErrIO, ManifestName, err)
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, format.Corruptf("%s: %w", ManifestName, err)
	}
	return m, nil
}

// Hidden reports whether a part of a key starts with a dot or an underscore.
func Hidden(key string) bool {
	return strings.Contains("/"+key, "/.") || strings.Contains("/"+key, "/_")
}

// VortexFiles returns those of the keys below a folder that are a table's. It reuses the slice.
func VortexFiles(folder string, keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool {
		return !strings.EqualFold(path.Ext(key), ".vortex") || Hidden(strings.TrimPrefix(key, folder))
	})
}

// Unfinished returns the folders among those of the keys that are marked so.
func Unfinished(keys []string) (marked []string) {
	for _, key := range keys {
		if folder, name := path.Split(key); name == UnfinishedName {
			marked = append(marked, folder)
		}
	}
	return marked
}

// CheckFinished refuses files that lie below a marked folder, and a marked folder with no files.
func CheckFinished(marked, files []string, name func(key string) string) error {
	for _, folder := range marked {
		if len(files) == 0 || slices.ContainsFunc(files, func(key string) bool { return strings.HasPrefix(key, folder) }) {
			return format.Corruptf("the table is not whole: it is being written, or that was cut short (%s is there)", name(folder+UnfinishedName))
		}
	}
	return nil
}
