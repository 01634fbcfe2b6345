package abi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/registry"
)

// The names of the module that a guest imports from, and of the function that it exports.
const (
	HostModule = "vortex_v1"
	Entry      = "vortex_call_v1"
)

// What a request asks for. It is its first number.
const (
	Describe = iota
	Decode
	Encode
	Estimate
)

// refusals are the errors that a module may give without being at fault. A reply's first
// number is zero, or one more than a position here, or greater for a bug.
var refusals = []error{format.ErrCorrupt, format.ErrLimit, format.ErrUnsupported}

// Failure makes a reply that of an error.
func (w *Writer) Failure(err error) {
	*w = Writer{}
	status, text := len(refusals)+1, err.Error()
	if i := slices.IndexFunc(refusals, func(kind error) bool { return errors.Is(err, kind) }); i >= 0 {
		status, text = i+1, strings.Replace(text, refusals[i].Error()+": ", "", 1)
	}
	w.Int(status)
	w.Text(text)
}

// Status takes the start of a reply, and returns the error that the named module gives, if any.
func (r *Reader) Status(name string) error {
	switch status := r.Int(); {
	case status == 0:
		return nil
	case status <= len(refusals):
		return fmt.Errorf("%w: %s says %.500q", refusals[status-1], name, r.Bytes())
	}
	return foreign.Failure(name, fmt.Errorf("failed: %.500q", r.Bytes()))
}

// Description adds the reply to Describe.
func (w *Writer) Description(d *foreign.Description) {
	w.Text(d.Name)
	w.Text(d.Version)
	w.Bool(d.DecodesRows)
	writeNames(w, d.Reads)
	writeNames(w, d.Writes)
	writeList(w, d.Schemes, func(s foreign.Scheme) {
		w.Text(s.Name)
		writeNames(w, s.Needs)
		writeNames(w, s.DTypes)
		w.Bool(s.Compact)
		w.Bool(s.Estimates)
	})
	writeList(w, d.Editions, func(e format.Edition) {
		w.Text(e.Name)
		writeNames(w, e.Arrays)
	})
}

// Description takes the reply to Describe.
func (r *Reader) Description() *foreign.Description {
	return &foreign.Description{
		Name: r.Text(), Version: r.Text(), DecodesRows: r.Bool(), Reads: readNames[format.WireID](r), Writes: readNames[format.WireID](r),
		Schemes: readList(r, func() foreign.Scheme {
			return foreign.Scheme{Name: r.Text(), Needs: readNames[format.WireID](r), DTypes: readNames[string](r), Compact: r.Bool(), Estimates: r.Bool()}
		}),
		Editions: readList(r, func() format.Edition { return format.Edition{Name: r.Text(), Arrays: readNames[format.WireID](r)} }),
	}
}

// Stored adds the request of Decode.
func (w *Writer) Stored(s *foreign.Stored) {
	w.Text(string(s.ID))
	w.dtype(s.DType)
	w.Int(s.Len)
	w.Bytes(foreign.AppendRows(nil, s.Rows))
	w.Int(s.Children)
	w.Bytes(s.Metadata)
	writeList(w, s.Buffers, func(b wire.Buffer) { w.Bytes(b.Bytes) })
}

// Stored takes the request of Decode.
func (r *Reader) Stored(x *array.Exec, types *registry.Registry) *foreign.Stored {
	s := &foreign.Stored{ID: format.WireID(r.Text()), DType: r.dtype(types), Len: r.Int()}
	s.Rows, s.Children, s.Metadata = r.rows(x, s.Len), r.Int(), r.Bytes()
	s.Buffers = readList(r, func() wire.Buffer { return wire.Buffer{Bytes: r.Bytes()} })
	return s
}

// Need adds a module's request for a child.
func (w *Writer) Need(need foreign.Need) {
	w.Int(need.Index)
	w.dtype(need.DType)
	w.Int(need.Len)
	w.Bytes(foreign.AppendRows(nil, need.Rows))
}

// Need takes a module's request for a child.
func (r *Reader) Need(x *array.Exec, types *registry.Registry) foreign.Need {
	need := foreign.Need{Index: r.Int(), DType: r.dtype(types), Len: r.Int()}
	need.Rows = r.rows(x, need.Len)
	return need
}

// Input adds the request of Encode or Estimate.
func (w *Writer) Input(x *array.Exec, in *foreign.Input) error {
	w.Text(in.Scheme)
	writeNames(w, in.Enabled)
	w.Bool(in.Sample)
	w.Bool(in.Compact)
	w.dtype(in.Values.DType())
	return w.Values(x, in.Values)
}

// Input takes the request of Encode or Estimate.
func (r *Reader) Input(x *array.Exec, types *registry.Registry) *foreign.Input {
	return &foreign.Input{Scheme: r.Text(), Enabled: readNames[format.WireID](r), Sample: r.Bool(), Compact: r.Bool(), Values: r.Values(x, r.dtype(types))}
}

// Parts adds the reply to Encode. Nil declines.
func (w *Writer) Parts(x *array.Exec, parts *wire.Parts) (err error) {
	w.Bool(parts != nil)
	if parts == nil {
		return nil
	}
	w.Text(string(parts.ID))
	w.Bytes(parts.Metadata)
	writeList(w, parts.Buffers, func(b wire.Buffer) {
		w.Int(b.Align)
		w.Bytes(b.Bytes)
	})
	writeList(w, parts.Children, func(child wire.Child) {
		w.Bool(child.Keep)
		writeNames(w, child.Skip)
		w.dtype(child.Array.DType())
		err = cmp.Or(err, w.Values(x, child.Array))
	})
	return err
}

// Parts takes the reply to Encode.
func (r *Reader) Parts(x *array.Exec, types *registry.Registry) *wire.Parts {
	if !r.Bool() {
		return nil
	}
	return &wire.Parts{
		ID: format.WireID(r.Text()), Metadata: r.Bytes(),
		Buffers: readList(r, func() wire.Buffer { return wire.Buffer{Align: r.Int(), Bytes: r.Bytes()} }),
		Children: readList(r, func() wire.Child {
			return wire.Child{Keep: r.Bool(), Skip: readNames[string](r), Array: r.Values(x, r.dtype(types))}
		}),
	}
}
