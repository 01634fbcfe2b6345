// Package encrypted is the layout of a column whose stored bytes are sealed with AES-256-GCM.
// It uses only the public contracts of layouts. docs/encryption.md has the bytes, and the threats that it meets.
//
//	vortexgo.encrypted
//	metadata  a message, then its CRC-32 as u32
//	          1: version, 2: key ID, 3: the wrapped data key, 4: the handle of each segment beneath,
//	          5: the tag that binds the data key to the column, 6: whether that has a context
//	children  the column, with every segment sealed
//
// Most programs need only writer.Encrypt, writer.Keys and reader.Keys.
package encrypted

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

const (
	// ID is that of the layout.
	ID format.LayoutID = "vortexgo.encrypted"
	// Edition lets a writer emit it.
	Edition = "encrypted2026.12.0"

	version = 1
)

// Config is what reading or writing an encrypted column needs.
type Config struct {
	// Keys may be nil for a reader, which then reads the other columns only.
	Keys Keyring
	// Context is not stored. A column that was written with one reads only with the same, so a
	// context that names the file keeps the column from being moved to another.
	Context []byte
}

// Plugin returns the reader and the edition.
func Plugin(c Config) registry.Plugin {
	return registry.Plugin{
		Name:          "layout/encrypted",
		LayoutReaders: []registry.LayoutReader{{ID: ID, Open: c.open}},
		Editions:      []format.Edition{{Name: Edition, Layouts: []format.LayoutID{ID}}},
	}
}

// header is the metadata of a node.
type header struct {
	keyID      string
	wrapped    []byte
	handles    []uint32
	tag        []byte
	hasContext bool
}

func (h *header) encode() []byte {
	handles := make([]uint64, len(h.handles))
	for i, handle := range h.handles {
		handles[i] = uint64(handle)
	}
	m := wire.Message{}.Count(1, version).Bytes(2, []byte(h.keyID)).Bytes(3, h.wrapped).Uints(4, handles).Bytes(5, h.tag).Bool(6, h.hasContext)
	return binary.LittleEndian.AppendUint32(m, crc32.ChecksumIEEE(m))
}

func parseHeader(metadata []byte) (*header, error) {
	// The checksum is what tells a wrong key from a damaged one, also in a file without checksums.
	end := len(metadata) - 4
	if end < 0 || crc32.ChecksumIEEE(metadata[:end]) != binary.LittleEndian.Uint32(metadata[end:]) {
		return nil, fmt.Errorf("%w in the header of an encrypted column", format.ErrChecksum)
	}
	m := wire.ParseFields(metadata[:end])
	if v := m.Uint(1); v != version {
		return nil, format.Unsupportedf("version %d of encrypted columns", v)
	}
	h := &header{keyID: string(m.Bytes(2)), wrapped: m.Bytes(3), tag: m.Bytes(5), hasContext: m.Bool(6)}
	for _, handle := range m.Uints(4) {
		if handle > math.MaxUint32 {
			return nil, format.Corruptf("a segment has the handle %d", handle)
		}
		h.handles = append(h.handles, uint32(handle))
	}
	return h, m.Err()
}

// KeyID returns the ID of the key that a stored node of this layout was encrypted under.
func KeyID(t *layout.Tree) (string, error) {
	h, err := parseHeader(t.Metadata)
	if err != nil {
		return "", err
	}
	return h.keyID, nil
}

// Rewrap returns the metadata of a node with its data key wrapped under another key. That rotates a
// key without touching the segments. Keys has to have both.
func Rewrap(ctx context.Context, keys Keyring, metadata []byte, keyID string) ([]byte, error) {
	h, err := parseHeader(metadata)
	if err != nil || h.keyID == keyID {
		return metadata, err
	}
	dataKey, err := unwrap(ctx, keys, h.keyID, h.wrapped)
	if err != nil {
		return nil, err
	}
	h.keyID = keyID
	if h.wrapped, err = wrap(ctx, keys, keyID, dataKey); err != nil {
		return nil, err
	}
	return h.encode(), nil
}
