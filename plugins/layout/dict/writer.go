package dict

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/layout/chunked"
	"github.com/vortex/vortex/plugins/layout/flat"
	"github.com/vortex/vortex/plugins/toolkit"
)

const (
	// maxBytes bounds a dictionary, since reading one row fetches all of it.
	maxBytes = 1 << 20
	// After text that does not repeat, this many zones pass before the next try.
	retryAfter = 64
)

// writer cuts a column into stretches. Each has one dictionary, until that is full, or none.
type writer struct {
	env     layout.Env
	dt      dtype.DType
	texts   *toolkit.TextDictionary // nil in a stretch without a dictionary
	current layout.Writer
	wait    int
	done    []*layout.Written
}

func newWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	if settings := env.Settings(); !dt.IsBytes() || settings.Verbatim || settings.Forced {
		return env.Next(dt)
	}
	return &writer{env: env, dt: dt}, nil
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	values, err := array.As[*array.Bytes](x, a, array.All(a))
	if err != nil {
		return err
	}
	codes, err := array.Make[uint16](x, a.Len())
	if err != nil {
		return err
	}
	if w.texts != nil {
		if w.texts.Encode(codes, values, toolkit.MaxDictionaryLen, maxBytes) {
			return w.current.Write(x, array.FromSlice(codes))
		}
		if err := w.endStretch(x); err != nil {
			return err
		}
	}
	// Less than a zone is the end of the column, where a dictionary array does as well.
	if w.wait--; w.wait < 0 && a.Len() >= w.env.Settings().ZoneRows {
		if texts := new(toolkit.TextDictionary); texts.Encode(codes, values, a.Len()*2/5, maxBytes/2) {
			if err := w.endStretch(x); err != nil {
				return err
			}
			w.texts, a = texts, array.FromSlice(codes)
		} else {
			w.wait = retryAfter - 1
		}
	}
	if w.current == nil {
		if w.current, err = w.env.Next(a.DType()); err != nil {
			return err
		}
	}
	return w.current.Write(x, a)
}

func (w *writer) endStretch(x *array.Exec) error {
	if w.current == nil {
		return nil
	}
	written, err := w.current.Finish(x)
	if err == nil && w.texts != nil {
		written, err = w.withValues(x.Fork(), written)
	}
	w.current, w.texts, w.done = nil, nil, append(w.done, written)
	return err
}

func (w *writer) withValues(x *array.Exec, codes *layout.Written) (*layout.Written, error) {
	defer x.Release()
	values, err := w.texts.Values(x, w.dt)
	if err != nil {
		return nil, err
	}
	stored, err := flat.Aside(x, w.env, values)
	metadata := wire.Message{}.PType(1, dtype.U16.DType()).Bool(2, false)
	return &layout.Written{ID: id, Len: codes.Len, Metadata: metadata, Children: []*layout.Written{stored, codes}}, err
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) {
	if err := w.endStretch(x); err != nil {
		return nil, err
	}
	return chunked.Join(w.done), nil
}
