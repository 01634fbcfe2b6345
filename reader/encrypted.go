package reader

import (
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/plugins/layout/encrypted"
)

// Keys gives the keys of encrypted columns. A key is asked for when its column is first read. Without it
// the other columns still read, and that one gives a [format.ErrKey]. For keys that the program holds
// itself, see [encrypted.KeyFunc].
func Keys(keys encrypted.Keyring) Option { return func(c *config) { c.encryption.Keys = keys } }

// EncryptionContext gives the bytes that the encrypted columns were written with, by writer.EncryptionContext.
func EncryptionContext(context []byte) Option {
	return func(c *config) { c.encryption.Context = slices.Clone(context) }
}

// RequireEncrypted refuses a file in which one of the columns, which are named as for [Columns], is
// missing or not encrypted. Without it, whoever can replace the file can supply values in the clear.
func RequireEncrypted(columns ...string) Option {
	return func(c *config) { c.mustBeEncrypted = append(c.mustBeEncrypted, columns...) }
}

// layouts returns the readers of layouts: the registry's, with the caller's keys if there are any.
func (c *config) layouts() layout.Resolver {
	if c.encryption.Keys == nil {
		return c.registry
	}
	return withKeys{c.registry, encrypted.Plugin(c.encryption).LayoutReaders[0].Open}
}

type withKeys struct {
	layout.Resolver
	open layout.OpenFunc
}

func (r withKeys) LayoutReader(id format.LayoutID) (layout.OpenFunc, error) {
	if id == encrypted.ID {
		return r.open, nil
	}
	return r.Resolver.LayoutReader(id)
}

// checkEncrypted carries out [RequireEncrypted].
func (f *File) checkEncrypted() error {
	for _, name := range f.mustBeEncrypted {
		path, err := findColumn(f.dt, name)
		if err != nil {
			return fmt.Errorf("%w: column %q has to be encrypted: %w", format.ErrKey, name, err)
		}
		for _, p := range f.column(path).parts {
			if _, all := fields.Topmost(p.Node, encrypted.ID); !all && !f.isWithinEncrypted(path.Steps[:p.Depth], p.Node) {
				return fmt.Errorf("%w: column %q has to be encrypted, and is in the clear", format.ErrKey, name)
			}
		}
	}
	return nil
}

// isWithinEncrypted reports whether a struct on the way to a node is encrypted, in the node's rows.
func (f *File) isWithinEncrypted(steps []int, n *layout.Node) bool {
	for depth := range steps {
		for _, outer := range fields.Follow(f.root, steps[:depth]) {
			sealed, _ := fields.Topmost(outer.Node, encrypted.ID)
			if slices.ContainsFunc(sealed, func(s *layout.Node) bool { return s.Start <= n.Start && n.End <= s.End }) {
				return true
			}
		}
	}
	return false
}

// EncryptedColumn describes a column, or a field within one, that is encrypted.
type EncryptedColumn struct {
	// Path is the names of the fields that lead to it.
	Path  []string `json:"path"`
	KeyID string   `json:"key_id"`
}

// EncryptedColumns returns the columns that are encrypted, in all their rows or in some. A column of
// a file that was joined from others appears once for each key.
func (f *File) EncryptedColumns() (columns []EncryptedColumn) {
	seen := map[string]bool{}
	var walk func(n *layout.Node)
	walk = func(n *layout.Node) {
		if n.Stored.ID == encrypted.ID {
			// A damaged header fails the reads of its column, which is encrypted all the same.
			keyID, _ := encrypted.KeyID(n.Stored)
			column := EncryptedColumn{n.Path(), keyID}
			if key := fmt.Sprintf("%q", column); !seen[key] {
				seen[key], columns = true, append(columns, column)
			}
		}
		for _, child := range n.Children {
			walk(child)
		}
	}
	walk(f.root)
	return columns
}
