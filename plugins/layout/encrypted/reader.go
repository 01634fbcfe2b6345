package encrypted

import (
	"context"
	"crypto/cipher"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
)

type reader struct {
	Config
	*header
	node, data *layout.Node
	// cipher is made when a block is first read, so only the keys of the columns in use are asked for.
	cipher array.Lazy[cipher.AEAD]
}

func (c Config) open(n *layout.Node) (_ layout.Layout, err error) {
	r := &reader{Config: c, node: n}
	if r.header, err = parseHeader(n.Stored.Metadata); err != nil {
		return nil, err
	}
	if err := n.Expect(1, 0); err != nil {
		return nil, err
	}
	if err := n.Restore(layout.Transform{Overhead: tagLen, Apply: r.unseal}, r.handles); err != nil {
		return nil, err
	}
	r.data, err = n.OpenSame(0, "data", 0, n.Len())
	return r, err
}

func (r *reader) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	// Layouts that have been changed might give rows without reading a block.
	if _, err := r.cipher.Get(x, r.unlock); err != nil {
		return nil, err
	}
	return r.data.Read(x, src, rows)
}

// unlock gets the data key, and checks that it belongs to this column.
func (r *reader) unlock(x *array.Exec) (cipher.AEAD, error) {
	dataKey, err := unwrap(x.Context(), r.Keys, r.keyID, r.wrapped)
	if err != nil {
		return nil, err
	}
	aead, err := newCipher(dataKey)
	if err != nil {
		return nil, err
	}
	n := r.node
	if _, err := aead.Open(nil, bindingNonce(), r.tag, binding(r.Context, n.Path(), n.DType, n.Stored, r.handles)); err == nil {
		return aead, nil
	}
	switch {
	case r.hasContext && len(r.Context) == 0:
		return nil, &KeyError{r.keyID, fmt.Errorf("%w; pass reader.EncryptionContext", ErrWrongContext)}
	case len(r.Context) > 0:
		return nil, &KeyError{r.keyID, ErrWrongContext}
	}
	return nil, fmt.Errorf("%w: the name, type or layout of an encrypted column is not as it was written", format.ErrChecksum)
}

func (r *reader) unseal(ctx context.Context, dst, src []byte, at layout.Block) error {
	aead, unlocked := r.cipher.Peek()
	if !unlocked {
		var err error
		if aead, err = r.cipher.Get(array.NewExec(ctx, format.Limits{}), r.unlock); err != nil {
			return err
		}
	}
	nonce, additional := blockParameters(at)
	if _, err := aead.Open(dst[:0], nonce, src, additional); err != nil {
		return fmt.Errorf("%w: encrypted block %d is not as it was written", format.ErrChecksum, at.Number)
	}
	return nil
}
