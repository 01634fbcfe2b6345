package chunked

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
)

// maxRows bounds a chunk of narrow values, since reading one row fetches its whole chunk.
const maxRows = 1 << 17

type writer struct {
	env     layout.Env
	dt      dtype.DType
	memory  *array.Exec
	pending builder.Builder
	chunks  []*layout.Written
}

func newWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	return &writer{env: env, dt: dt}, nil
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	settings := w.env.Settings()
	if settings.Verbatim {
		return w.writeVerbatim(x, a)
	}
	if w.dt.Storage().Width() == 0 && a.Len() > 1 {
		size, err := array.Size(x, a)
		if err != nil {
			return err
		}
		if size > max(2*settings.ChunkBytes, 8<<20) {
			return w.writeHalves(x, a)
		}
	}
	if w.pending == nil {
		w.memory = x.Fork()
		w.pending = builder.NewCopying(w.memory, w.dt)
		if len(w.chunks) > 0 {
			if err := w.pending.Grow(w.chunks[len(w.chunks)-1].Len); err != nil {
				return err
			}
		}
	}
	if err := w.pending.AppendArray(a); err != nil {
		return err
	}
	if w.pending.Len() < maxRows && w.pending.Size() < settings.ChunkBytes {
		return nil
	}
	return w.flush()
}

func (w *writer) writeHalves(x *array.Exec, a array.Array) error {
	if err := w.Write(x, array.Select(a, array.Range(0, a.Len()/2))); err != nil {
		return err
	}
	return w.Write(x, array.Select(a, array.Range(a.Len()/2, a.Len())))
}

func (w *writer) writeVerbatim(x *array.Exec, a array.Array) error {
	joined, ok := a.(*builder.Chunked)
	if !ok {
		// The writer stores what is verbatim before its caller goes on, so it needs no copy.
		memory := x.Fork()
		defer memory.Release()
		memory.Hold(x)
		return w.emit(memory, a)
	}
	for _, chunk := range joined.Chunks() {
		if err := w.writeVerbatim(x, chunk); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) flush() error {
	defer w.memory.Release()
	chunk, err := w.pending.Finish()
	if w.pending = nil; err != nil {
		return err
	}
	return w.emit(w.memory, chunk)
}

func (w *writer) emit(x *array.Exec, chunk array.Array) error {
	if chunk.Len() == 0 {
		return nil
	}
	next, err := w.env.Next(w.dt)
	if err != nil {
		return err
	}
	if err := next.Write(x, chunk); err != nil {
		return err
	}
	written, err := next.Finish(x)
	w.chunks = append(w.chunks, written)
	return err
}

func (w *writer) Finish(*array.Exec) (*layout.Written, error) {
	if w.pending != nil {
		if err := w.flush(); err != nil {
			return nil, err
		}
	}
	return Join(w.chunks), nil
}
