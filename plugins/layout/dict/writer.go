package dict

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/layout/chunked"
	"github.com/vortex/vortex/plugins/layout/flat"
	"github.com/vortex/vortex/plugins/toolkit"
)

const (
	// A dictionary may be as large as this many chunks. Each entry counts as its bytes and a view.
	chunksInDictionary = 4
	// After each failed trial, twice as many zones pass before the next, up to longestWait.
	longestWait = 32
)

// writer cuts a column into stretches, each with one dictionary or none.
//
// A new dictionary is on trial: its codes are held back until the values have repeated enough to pay
// for it, which starts a stretch. If they look too many to fit, the rows are written without it.
type writer struct {
	env      layout.Env
	dt       dtype.DType
	maxBytes int

	// texts is the dictionary that is in use or on trial, or nil. Held are the codes of one on trial, as they came.
	texts *toolkit.TextDictionary
	held  [][]uint32
	rows  int // in held
	// current is the writer of the stretch, which takes values, or codes of codeType if inUse.
	current  layout.Writer
	inUse    bool
	codeType dtype.DType
	// wait counts the zones until the next trial, down from lastWait.
	wait, lastWait int
	done           []*layout.Written
}

func newWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	settings := env.Settings()
	if !dt.IsBytes() || settings.Verbatim || settings.Forced {
		return env.Next(dt)
	}
	return &writer{env: env, dt: dt, maxBytes: chunksInDictionary * min(max(settings.ChunkBytes, 64<<10), 64<<20)}, nil
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	values, err := array.As[*array.Bytes](x, a, array.All(a))
	if err != nil {
		return err
	}
	if w.inUse {
		if written, err := w.writeCodes(x, values); written || err != nil {
			return err
		}
		if err := w.endStretch(x); err != nil {
			return err
		}
	}
	w.wait--
	// Less than a zone is the end of the column, where a dictionary array does as well.
	if w.texts == nil && (w.wait >= 0 || a.Len() < w.env.Settings().ZoneRows) {
		return w.writeValues(x, values)
	}
	return w.try(x, values)
}

// encode adds values to the dictionary, unless they bring more than maxNew entries or make it too large.
func (w *writer) encode(codes []uint32, values *array.Bytes, maxNew int) bool {
	maxLen := min(w.texts.Len()+maxNew, w.maxBytes/(2*array.ViewLen))
	if w.inUse && w.codeType.Width() == 2 {
		maxLen = min(maxLen, toolkit.MaxDictionaryLen)
	}
	return w.texts.EncodeWide(codes, values, maxLen, w.maxBytes-array.ViewLen*w.texts.Len())
}

// writeCodes writes values through the dictionary that is in use, if they suit it.
func (w *writer) writeCodes(x *array.Exec, values *array.Bytes) (written bool, err error) {
	codes, err := array.Make[uint32](x, values.Len())
	// Mostly new values mean that the text has changed, which calls for a new trial.
	if err != nil || !w.encode(codes, values, max(values.Len(), w.env.Settings().ZoneRows)*3/5) {
		return false, err
	}
	return true, w.passCodes(x, codes)
}

func (w *writer) passCodes(x *array.Exec, codes []uint32) error {
	narrowed, err := compute.Cast(x, array.FromSlice(codes), w.codeType)
	if err == nil {
		narrowed, err = array.DecodeAll(x, narrowed)
	}
	if err != nil {
		return err
	}
	return w.current.Write(x, narrowed)
}

func (w *writer) writeValues(x *array.Exec, values array.Array) (err error) {
	if w.current == nil {
		if w.current, err = w.env.Next(w.dt); err != nil {
			return err
		}
	}
	return w.current.Write(x, values)
}

// try adds values to the trial, and ends it if its outcome is clear.
func (w *writer) try(x *array.Exec, values *array.Bytes) error {
	if w.texts == nil {
		w.texts = new(toolkit.TextDictionary)
	}
	before, codes := w.texts.Len(), make([]uint32, values.Len())
	if !w.encode(codes, values, values.Len()) {
		if err := w.endTrial(x); err != nil {
			return err
		}
		if err := w.endDictionary(x); err != nil {
			return err
		}
		return w.writeValues(x, values)
	}
	w.held, w.rows = append(w.held, codes), w.rows+len(codes)
	switch added := w.texts.Len() - before; {
	case 5*w.texts.Len() <= 2*w.rows:
		return w.accept(x, added)
	case w.looksTooLarge(before, len(codes)-added, len(codes)):
		return w.reject(x)
	}
	return nil
}

// looksTooLarge estimates the distinct values from how many of the latest rows repeated an entry.
func (w *writer) looksTooLarge(before, repeats, rows int) bool {
	entries := float64(before+w.texts.Len()) / 2
	distinct := entries * float64(rows) / float64(max(repeats, 1))
	entryBytes := float64(w.texts.Size())/float64(w.texts.Len()) + array.ViewLen
	return distinct*entryBytes > 1.5*float64(w.maxBytes)
}

// endTrial settles a trial that can take no more rows.
func (w *writer) endTrial(x *array.Exec) error {
	if w.texts == nil || w.inUse {
		return nil
	}
	if w.rows > 0 && 4*w.texts.Len() <= 3*w.rows {
		return w.accept(x, 0)
	}
	return w.reject(x)
}

// accept starts a stretch with the dictionary on trial, to which the latest rows added so many entries.
func (w *writer) accept(x *array.Exec, added int) (err error) {
	if err := w.endStretch(x); err != nil {
		return err
	}
	w.codeType = dtype.U32.DType()
	if w.texts.Len()+8*added <= math.MaxUint16 {
		w.codeType = dtype.U16.DType()
	}
	if w.current, err = w.env.Next(w.codeType); err != nil {
		return err
	}
	w.inUse, w.lastWait = true, 0
	return w.release(x, w.passCodes)
}

// reject writes the rows of the trial as values.
func (w *writer) reject(x *array.Exec) error {
	memory := x.Fork()
	defer memory.Release()
	entries, err := w.texts.Values(memory, w.dt)
	if err != nil {
		return err
	}
	w.texts, w.lastWait = nil, min(longestWait, 2*w.lastWait+1)
	w.wait = w.lastWait
	return w.release(x, func(x *array.Exec, codes []uint32) error {
		x.Hold(memory)
		values, err := compute.Take(x, entries, array.FromSlice(codes))
		if err == nil {
			values, err = array.DecodeAll(x, values)
		}
		if err != nil {
			return err
		}
		return w.writeValues(x, values)
	})
}

// release hands the codes that were held back to write.
func (w *writer) release(parent *array.Exec, write func(*array.Exec, []uint32) error) error {
	for _, codes := range w.held {
		x := parent.Fork()
		err := write(x, codes)
		x.Release()
		if err != nil {
			return err
		}
	}
	w.held, w.rows = nil, 0
	return nil
}

// endDictionary ends the stretch if it has a dictionary.
func (w *writer) endDictionary(x *array.Exec) error {
	if !w.inUse {
		return nil
	}
	return w.endStretch(x)
}

func (w *writer) endStretch(x *array.Exec) error {
	if w.current == nil {
		return nil
	}
	written, err := w.current.Finish(x)
	if err == nil && w.inUse {
		written, err = w.withValues(x.Fork(), written)
		w.texts, w.inUse = nil, false
	}
	w.current, w.done = nil, append(w.done, written)
	return err
}

func (w *writer) withValues(x *array.Exec, codes *layout.Written) (*layout.Written, error) {
	defer x.Release()
	values, err := w.texts.Values(x, w.dt)
	if err != nil {
		return nil, err
	}
	stored, err := flat.Aside(x, w.env, values)
	metadata := wire.Message{}.PType(1, w.codeType).Bool(2, false)
	return &layout.Written{ID: id, Len: codes.Len, Metadata: metadata, Children: []*layout.Written{stored, codes}}, err
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) {
	if err := w.endTrial(x); err != nil {
		return nil, err
	}
	if err := w.endStretch(x); err != nil {
		return nil, err
	}
	return chunked.Join(w.done), nil
}
