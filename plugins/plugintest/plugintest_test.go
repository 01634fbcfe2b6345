package plugintest_test

import (
	"context"
	"encoding/binary"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

// A fault is a mistake that the plugin below can be told to make.
type fault string

// copied stores 32-bit integers as they are, followed by padding.
type copied struct {
	array.Base
	data  []byte
	valid array.Array
	fault fault
}

const padding = 4

func (*copied) Encoding() array.Encoding { return "copied" }

func (a *copied) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := array.ValidityFrom(x, a.valid, rows)
	if err != nil {
		return nil, err
	}
	switch start, _ := rows.Bounds(); a.fault {
	case "ignores masks":
		rows = array.Range(start, start+rows.Len())
	case "drops nulls":
		validity = array.Validity{}
	}
	data, err := x.Alloc(rows.Len(), 4)
	if err != nil {
		return nil, err
	}
	rows.Gather(data, a.data, 4)
	return array.NewFixed(a.DType(), data, validity)
}

func (a *copied) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	if a.fault == "validity" {
		return array.Validity{}, nil
	}
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *copied) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if a.fault == "ignores Add" {
		sink.Add = 0
	}
	values, err := array.As[array.Fixed](x, a, rows)
	if err != nil {
		return array.Validity{}, err
	}
	return values.Validity(), sink.Write(x, values.Data(), 4)
}

func (a *copied) Match(x *array.Exec, rows array.Rows, _ *array.Predicate) (array.Bitmap, bool, error) {
	none, err := array.NewBitmap(x, rows.Len())
	return none, a.fault == "matches nothing", err
}

func (a *copied) MinMax(*array.Exec) (lo, hi scalar.Scalar, ok bool, err error) {
	return lo, hi, a.fault == "no extremes", nil
}

func plugin(f fault) registry.Plugin {
	const id = "example.copied"
	var writes atomic.Uint32
	accepts := func(dt dtype.DType) bool { return dt.SameValues(dtype.I32.DType()) }
	read := func(_ *array.Exec, n *wire.Node) (array.Array, error) {
		n.Require(accepts(n.DType), "not i32")
		n.Require(len(n.Buffer(0))/4 > n.Len || f == "trusts the length", "too few bytes")
		return &copied{array.NewBase(n.DType, n.Len), n.Buffer(0), n.Valid(0), f}, nil
	}
	write := func(x *array.Exec, a *copied) (*wire.Parts, error) {
		data, err := x.Alloc(4*a.Len()+padding, 1)
		if err != nil {
			return nil, err
		}
		switch pad := data[copy(data, a.data[:4*a.Len()]):]; f {
		case "dirty padding":
		case "counts":
			binary.LittleEndian.PutUint32(pad, writes.Add(1))
		default:
			clear(pad)
		}
		if f == "writes wrongly" {
			data[0]++
		}
		return &wire.Parts{Buffers: []wire.Buffer{{Bytes: data}}, Children: wire.Children(a.valid)}, nil
	}
	encode := func(x *array.Exec, in *registry.Input) (array.Array, error) {
		values, err := array.As[array.Fixed](x, in.Array, array.All(in.Array))
		if err != nil || f == "declines" || f == "picky" && values.Len() != 3 {
			return nil, err
		}
		if f == "panics" && values.Len() == 1 {
			panic("one row")
		}
		return &copied{array.NewBase(values.DType(), values.Len()), values.Data(), values.Validity().AsArray(), f}, nil
	}
	p := registry.Plugin{
		Name:    "copied",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf("copied", id, write)},
		Schemes: []registry.Scheme{{Name: "copied", IDs: []format.WireID{id}, Accepts: accepts, Encode: encode}},
	}
	if f != "no edition" {
		p.Editions = []format.Edition{{Name: "example2026.01.0", Arrays: []format.WireID{id}}}
	}
	return p
}

func TestSoundPluginPasses(t *testing.T) {
	report, err := plugintest.Check(t.Context(), plugin(""), plugintest.Options{})
	require.NoError(t, err)
	require.Greater(t, report.Encoded["copied"], 30)
	require.Greater(t, report.Damaged, 1000)
	require.Empty(t, report.Unread)
}

func TestFaultsAreCaught(t *testing.T) {
	for f, want := range map[fault]string{
		"ignores masks":     " of rows ",
		"drops nulls":       "want null",
		"validity":          "method DecodeValidity",
		"ignores Add":       "method DecodeInto: with Add",
		"matches nothing":   "method Match",
		"no extremes":       "method MinMax",
		"writes wrongly":    "read from its bytes",
		"dirty padding":     "different bytes",
		"counts":            "different bytes",
		"trusts the length": "after damage to",
		"panics":            "panic: one row",
		"declines":          "encoded none",
		"picky":             "encoded none",
		"no edition":        "in no edition",
	} {
		t.Run(string(f), func(t *testing.T) {
			_, err := plugintest.Check(t.Context(), plugin(f), plugintest.Options{})
			require.ErrorContains(t, err, want)
		})
	}
}

func TestSamplesReachAPickyScheme(t *testing.T) {
	plugintest.Run(t, plugin("picky"), array.FromSlice([]int32{1, 2, 3}))
}

func TestReaderNeedsStoredNodes(t *testing.T) {
	p := plugin("")
	p.Writers, p.Schemes = nil, nil
	report, err := plugintest.Check(t.Context(), p, plugintest.Options{})
	require.ErrorContains(t, err, "no array reached")
	require.Equal(t, []string{"example.copied"}, report.Unread)

	tree := &wire.Tree{ID: "example.copied", Buffers: []wire.Buffer{{Bytes: []byte{7, 0, 0, 0, 0, 0, 0, 0}}}}
	_, err = plugintest.Check(t.Context(), p, plugintest.Options{Stored: []plugintest.Stored{{Tree: tree, Want: array.FromSlice([]int32{7})}}})
	require.NoError(t, err)
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := plugintest.Check(ctx, plugin(""), plugintest.Options{})
	require.ErrorIs(t, err, context.Canceled)
}
