package writer

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/plugins/layout/encrypted"
)

// Encrypt seals a column, which is named as for [Scheme], under the key of the given ID from [Keys]. Its
// statistics, dictionaries and indexes are sealed with it; its name, dtype and size stay visible.
//
// With [Writer.Copy] it moves a column that is already encrypted to this key, without decrypting its values.
func Encrypt(column, keyID string) Option {
	choose := forColumn(column, "encryption", func(p *plan, _ dtype.DType, c *columnChoices) error {
		switch {
		case keyID == "":
			return format.Invalidf("encrypting needs the ID of a key")
		case p.encryption.Keys == nil:
			return format.Invalidf("encrypting needs keys: pass writer.Keys")
		}
		c.keyID = keyID
		return nil
	})
	return func(c *config) {
		choose(c)
		Editions(encrypted.Edition)(c)
	}
}

// Keys gives the keys that [Encrypt] names. For keys that the program holds itself, see [encrypted.KeyFunc].
func Keys(keys encrypted.Keyring) Option { return func(c *config) { c.encryption.Keys = keys } }

// EncryptionContext ties the encrypted columns to bytes that are not stored, such as the file's name.
// They then read only with the same reader.EncryptionContext.
func EncryptionContext(context []byte) Option {
	return func(c *config) { c.encryption.Context = slices.Clone(context) }
}

// Encrypts reports whether [Encrypt] applies to all or a part of a column, or with more names of a field within it.
func (w *Writer) Encrypts(path ...string) bool {
	for _, choices := range w.plan.columns {
		shared := min(len(path), len(choices.path))
		if choices.keyID != "" && slices.Equal(path[:shared], choices.path[:shared]) {
			return true
		}
	}
	return false
}

// planRewrap notes the nodes whose data keys have to be wrapped anew, for a column that the caller wants encrypted.
func (c *copier) planRewrap(choices columnChoices) error {
	var steps []int
	dt := c.file.DType()
	for _, name := range choices.path {
		i, err := dt.FieldIndex(name)
		if err != nil {
			return cannotCopy("the file has no single column %q", choices.name)
		}
		steps, dt = append(steps, i), dt.Fields()[i].DType
	}
	for _, part := range fields.Follow(c.file.Layout(), steps) {
		sealed, all := fields.Topmost(part.Node, encrypted.ID)
		if part.Depth < len(steps) || !all {
			return cannotCopy("column %q has yet to be encrypted", choices.name)
		}
		for _, n := range sealed {
			c.rewrapped[n.Stored] = choices.keyID
		}
	}
	return nil
}

// metadataOf returns what a layout's metadata becomes in the copy.
func (c *copier) metadataOf(t *layout.Tree) ([]byte, error) {
	if keyID, ok := c.rewrapped[t]; ok {
		return encrypted.Rewrap(c.w.x.Context(), c.w.plan.encryption.Keys, t.Metadata, keyID)
	}
	return t.Metadata, nil
}
