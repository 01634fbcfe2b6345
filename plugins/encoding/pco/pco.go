// Package pco stores numbers with Pcodec, which is smaller and slower than the light
// encodings. Nulls are left out. The values are cut into chunks, which have a model
// each, and those into pages, which decode independently.
//
//	vortex.pco
//	  metadata  1: the format's header; 2, for each chunk: {1, for each page: {1: values}}
//	  buffers   the model of each chunk, then every page
//	  child     the validity, if there are nulls
package pco

import (
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	codec "github.com/vortex/vortex/internal/codec/pco"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/plugins/encoding/internal/blocks"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

const (
	name               = "pco"
	id   format.WireID = "vortex.pco"
)

// Plugin returns the reader, the writer and the compact scheme "pco".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    name,
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(name, id, write)},
		Schemes: []registry.Scheme{{
			Name: name, IDs: []format.WireID{id}, Compact: true, OldestReader: quirk.CodecWithNulls.FixedIn(),
			Accepts: accepts, Encode: encode, Estimate: estimate,
		}},
	}
}

var types = [...]codec.Type{
	dtype.U8: codec.Uint8, dtype.U16: codec.Uint16, dtype.U32: codec.Uint32, dtype.U64: codec.Uint64,
	dtype.I8: codec.Int8, dtype.I16: codec.Int16, dtype.I32: codec.Int32, dtype.I64: codec.Int64,
	dtype.F16: codec.Float16, dtype.F32: codec.Float32, dtype.F64: codec.Float64,
}

// encoded has a block for each page.
type encoded struct {
	blocks.Index
	header []byte
	models [][]byte // by chunk
	pages  []page

	// A chunk spans many batches, so one model is enough to keep.
	lastModel atomic.Pointer[parsedModel]
}

type parsedModel struct {
	chunk int
	model *codec.Chunk
}

type page struct {
	chunk int
	data  wire.Ranged
}

func (*encoded) Encoding() array.Encoding { return name }

func (a *encoded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *encoded) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	return a.DeliverFixed(x, rows, sink, func(dst []byte, block int, values array.Rows) error {
		p, width := a.pages[block], a.DType().Width()
		model, err := a.model(x, p.chunk)
		if err != nil {
			return err
		}
		data, err := p.data.All()
		if err != nil {
			return err
		}
		start, end := values.Bounds()
		if values.IsRange() {
			return text.Corrupt(model.DecodeRange(dst, data, a.Count(block), start))
		}
		scratch, err := x.Alloc(end-start, width)
		if err != nil {
			return err
		}
		defer x.Free(scratch)
		err = model.DecodeRange(scratch, data, a.Count(block), start)
		values.Shift(-start).Gather(dst, scratch, width)
		return text.Corrupt(err)
	})
}

func (a *encoded) model(x *array.Exec, chunk int) (*codec.Chunk, error) {
	if last := a.lastModel.Load(); last != nil && last.chunk == chunk {
		return last.model, nil
	}
	// A few bytes can describe large tables, so each model counts towards the limit.
	const tableBytes = 256 << 10
	if err := x.Reserve(1, tableBytes); err != nil {
		return nil, err
	}
	version, err := codec.ParseHeader(a.header)
	if err != nil {
		return nil, text.Corrupt(err)
	}
	model, err := codec.ParseChunk(version, types[a.DType().PType()], a.models[chunk])
	if err == nil {
		a.lastModel.Store(&parsedModel{chunk, model})
	}
	return model, text.Corrupt(err)
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.RequireDType(n.DType.Kind() == dtype.KindPrimitive, "not a primitive type")
	m := n.Fields()
	chunks := m.Messages(2)
	a := &encoded{header: m.Bytes(1), models: make([][]byte, len(chunks))}
	a.Base, a.Valid = array.NewBase(n.DType, n.Len), n.Valid(0)
	for i, c := range chunks {
		a.models[i] = n.Buffer(i)
		for _, p := range c.Messages(1) {
			count := p.Count(1)
			n.Require(0 < count && count <= codec.MaxChunkValues, "a page of %d values", count)
			a.AddStored(n, count)
			a.pages = append(a.pages, page{i, n.Ranged(len(chunks) + len(a.pages))})
		}
	}
	n.Expect(len(a.models)+len(a.pages), 0, 1)
	return a, nil
}

func write(_ *array.Exec, a *encoded) (*wire.Parts, error) {
	if !accepts(a.DType()) {
		return nil, nil
	}
	parts := &wire.Parts{Children: wire.Children(a.Valid)}
	for _, model := range a.models {
		parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: model})
	}
	pages := make([]wire.Message, len(a.models))
	for i, p := range a.pages {
		data, err := p.data.All()
		if err != nil {
			return nil, err
		}
		pages[p.chunk] = pages[p.chunk].Bytes(1, wire.Message{}.Count(1, a.Count(i)))
		parts.Buffers = append(parts.Buffers, wire.Buffer{Bytes: data})
	}
	metadata := wire.Message{}.Bytes(1, a.header)
	for _, list := range pages {
		metadata = metadata.Bytes(2, list)
	}
	parts.Metadata = metadata
	return parts, nil
}

// accepts leaves out the 8-bit types, on which Rust Vortex aborts.
func accepts(dt dtype.DType) bool { return dt.Kind() == dtype.KindPrimitive && dt.Width() > 1 }

// validValues returns the input's values without the nulls.
func validValues(x *array.Exec, in *registry.Input) ([]byte, array.Validity, error) {
	all, err := array.As[array.Fixed](x, in.Array, array.All(in.Array))
	if err != nil {
		return nil, array.Validity{}, err
	}
	valid, err := array.As[array.Fixed](x, all, all.Validity().Rows(all.Len()))
	if err != nil {
		return nil, array.Validity{}, err
	}
	return valid.Data(), all.Validity(), nil
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	values, validity, err := validValues(x, in)
	if err != nil || len(values) == 0 {
		return registry.Skip, err
	}
	size, err := codec.EstimateSize(types[in.Array.DType().PType()], values)
	return size + 3*wire.NodeOverhead + len(validity.Bits().Bytes()), err
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	values, validity, err := validValues(x, in)
	if err != nil {
		return nil, err
	}
	chunks, err := codec.Encode(types[in.Array.DType().PType()], values)
	a := &encoded{header: codec.Header(), models: make([][]byte, len(chunks))}
	a.Base, a.Valid = array.NewBase(in.Array.DType(), in.Array.Len()), validity.AsArray()
	for i, c := range chunks {
		a.models[i] = c.Meta
		for _, p := range c.Pages {
			a.Add(p.Count)
			a.pages = append(a.pages, page{i, wire.RangedOf(p.Data)})
		}
	}
	return a, err
}
