package encrypted

import (
	"context"
	"crypto/cipher"
	"crypto/rand"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

// Stage returns a stage that encrypts what is stored beneath it under the key of the given ID. It belongs at
// the top of a column's stack, since the statistics and dictionaries of the stages above it stay in the clear.
func Stage(c Config, keyID string) registry.LayoutWriter {
	return registry.LayoutWriter{
		Name: "encrypted", IDs: []format.LayoutID{ID}, Borrows: true,
		New: func(env layout.Env, dt dtype.DType) (layout.Writer, error) { return newWriter(c, keyID, env, dt) },
	}
}

type writer struct {
	Config
	header
	path    []string
	dt      dtype.DType
	dataKey []byte
	cipher  cipher.AEAD
	next    layout.Writer
}

func newWriter(c Config, keyID string, env layout.Env, dt dtype.DType) (_ layout.Writer, err error) {
	stack, ok := env.(layout.Stack)
	if !ok {
		return nil, format.Invalidf("the stage encrypted needs the writer's own layout.Env")
	}
	w := &writer{Config: c, header: header{keyID: keyID, hasContext: len(c.Context) > 0}, path: stack.Path(), dt: dt}
	w.dataKey = make([]byte, dataKeyLen)
	if _, err := rand.Read(w.dataKey); err != nil {
		return nil, err
	}
	if w.cipher, err = newCipher(w.dataKey); err != nil {
		return nil, err
	}
	w.next, err = stack.NextThrough(dt, layout.Transform{Overhead: tagLen, Apply: w.seal})
	return w, err
}

func (w *writer) seal(_ context.Context, dst, src []byte, at layout.Block) error {
	nonce, additional := blockParameters(at)
	w.cipher.Seal(dst[:0], nonce, src, additional)
	return nil
}

// wrapKey is done with the first rows, so that a missing key fails before much is written.
func (w *writer) wrapKey(x *array.Exec) (err error) {
	if w.wrapped == nil {
		w.wrapped, err = wrap(x.Context(), w.Keys, w.keyID, w.dataKey)
	}
	return err
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	if err := w.wrapKey(x); err != nil {
		return err
	}
	return w.next.Write(x, a)
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) {
	if err := w.wrapKey(x); err != nil {
		return nil, err
	}
	data, err := w.next.Finish(x)
	if err != nil {
		return nil, err
	}
	withheld := compute.UnknownStats(int64(data.Len))
	written := &layout.Written{ID: ID, Len: data.Len, Children: []*layout.Written{data}, Stats: &withheld}
	w.handles = written.Handles()
	w.tag = w.cipher.Seal(nil, bindingNonce(), nil, binding(w.Context, w.path, w.dt, treeOf(written), w.handles))
	written.Metadata = w.encode()
	return written, nil
}

func treeOf(written *layout.Written) *layout.Tree {
	t := &layout.Tree{ID: written.ID, Len: written.Len, Metadata: written.Metadata, Segments: written.Segments}
	for _, child := range written.Children {
		t.Children = append(t.Children, treeOf(child))
	}
	return t
}
