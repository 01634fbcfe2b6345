// Package onpair stores text and binary as codes for up to 65,536 tokens of 1 to 16 bytes.
//
//	vortex.onpair
//	  metadata  1: type of the lengths, 3: tokens, 4: codes, 5: type of the token offsets,
//	            6: type of the codes, 7: type of the row offsets
//	  buffer    the tokens end to end, padded so that 16 bytes follow the start of the last
//	  children  tokens+1 offsets into the buffer; the codes; rows+1 offsets into the codes;
//	            the decoded length of each row; the validity, if there are nulls
package onpair

import (
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	codec "github.com/vortex/vortex/internal/codec/onpair"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

const (
	name               = "onpair"
	id   format.WireID = "vortex.onpair"
)

// Plugin returns the reader, the writer and the scheme "onpair".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    name,
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(name, id, write)},
		Schemes: []registry.Scheme{{Name: name, IDs: []format.WireID{id}, Accepts: dtype.DType.IsBytes, Encode: encode, Estimate: estimate}},
	}
}

type encoded struct {
	text.Coded
	tokens       []byte
	tokenOffsets array.Array
	codes        array.Array

	dict       array.Lazy[*codec.Dict]
	lastSearch atomic.Pointer[search]
}

// search is a substring search, prepared once for all the batches of a scan.
type search struct {
	predicate *array.Predicate
	finder    *codec.Finder
}

func (*encoded) Encoding() array.Encoding { return name }

func (a *encoded) Children() []array.Child {
	return []array.Child{
		{Name: "token offsets", Array: a.tokenOffsets}, {Name: "codes", Array: a.codes},
		{Name: "offsets", Array: a.Offsets}, {Name: "lengths", Array: a.Lengths}, {Name: "validity", Array: a.Valid},
	}
}

func (a *encoded) dictionary(x *array.Exec) (*codec.Dict, error) {
	return a.dict.Get(x, func(x *array.Exec) (*codec.Dict, error) {
		offsets, err := array.DecodeOffsets(x, a.tokenOffsets, array.All(a.tokenOffsets), len(a.tokens))
		if err != nil {
			return nil, err
		}
		dict, err := codec.NewDict(a.tokens, offsets)
		return dict, text.Corrupt(err)
	})
}

// deliverCodes sends the chosen codes to sink as 16-bit integers.
func (a *encoded) deliverCodes(x *array.Exec, rows array.Rows, sink array.Sink) (err error) {
	width := a.codes.DType().Width()
	if width == 2 {
		_, err = array.DecodeInto(x, a.codes, rows, sink)
		return err
	}
	_, err = sink.Map(x, a.codes, rows, 2, func(_ int, dst, src []byte) error {
		if width == 1 {
			kernel.Widen(dst, 2, src, 1, false)
			return nil
		}
		if _, hi, _ := array.Extremes(src, width, false, array.Validity{}); hi[0] >= codec.MaxTokens {
			return format.Corruptf("code %s is outside any dictionary", hi)
		}
		kernel.Narrow(dst, 2, src, width)
		return nil
	})
	return err
}

// withCodes lends use a copy of the chosen codes.
func (a *encoded) withCodes(x *array.Exec, rows array.Rows, use func(codes []uint16) error) error {
	scratch, err := x.Alloc(rows.Len(), 2)
	if err != nil {
		return err
	}
	defer x.Free(scratch)
	if err := a.deliverCodes(x, rows, array.Sink{Dst: scratch}); err != nil {
		return err
	}
	return use(kernel.Cast[uint16](scratch))
}

func (a *encoded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	dict, err := a.dictionary(x)
	if err != nil {
		return nil, err
	}
	return a.DecodeWith(x, rows, func(dst []byte, spans text.Spans) (size int, allASCII bool, err error) {
		expand := func(codes []uint16) error {
			n, ascii, err := dict.Decode(dst[size:], codes)
			size, allASCII = size+n, allASCII && ascii
			return text.Corrupt(err)
		}
		dict.Expect(spans.Len())
		allASCII = true
		if whole, ok := spans.Dense(); ok {
			err = a.withCodes(x, whole, func(codes []uint16) error { return expand(spans.Squeeze(codes)) })
			return size, allASCII, err
		}
		codes, err := spans.Rows(x)
		if err != nil {
			return 0, false, err
		}
		err = a.deliverCodes(x, codes, array.Sink{Each: func(_ int, piece []byte) error { return expand(kernel.Cast[uint16](piece)) }})
		return size, allASCII, err
	})
}

func (a *encoded) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	dict, err := a.dictionary(x)
	if err != nil {
		return array.Bitmap{}, false, err
	}
	return a.MatchWith(x, rows, p, func(bitmap []byte, offsets []uint32, test text.Test, needle []byte) error {
		first, last, err := text.Rebase(offsets)
		if err != nil {
			return err
		}
		return a.withCodes(x, array.Range(first, last), func(codes []uint16) error {
			switch test {
			case text.Equal:
				return text.Corrupt(dict.Equal(bitmap, codes, offsets, needle))
			case text.HasPrefix:
				return text.Corrupt(dict.HasPrefix(bitmap, codes, offsets, needle))
			default:
				return text.Corrupt(a.finder(dict, p, needle).Contains(bitmap, codes, offsets))
			}
		})
	})
}

func (a *encoded) finder(dict *codec.Dict, p *array.Predicate, needle []byte) *codec.Finder {
	s := a.lastSearch.Load()
	if s == nil || s.predicate != p {
		s = &search{p, dict.NewFinder(needle)}
		a.lastSearch.Store(s)
	}
	return s.finder
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 4, 5)
	n.RequireDType(n.DType.IsBytes(), "neither text nor binary")
	m := n.Fields()
	tokens, codes := m.Count(3), m.Count(4)
	n.Require(tokens <= codec.MaxTokens, "%d tokens where at most %d have codes", tokens, codec.MaxTokens)
	return &encoded{
		tokens:       n.Buffer(0),
		tokenOffsets: n.Child(0, m.Integer(5), tokens+1),
		codes:        n.Child(1, m.Integer(6), codes),
		Coded: text.Coded{
			Base:     array.NewBase(n.DType, n.Len),
			NumCodes: codes,
			Offsets:  n.Child(2, m.Integer(7), n.Len+1),
			Lengths:  n.Child(3, m.Integer(1), n.Len),
			Valid:    n.Valid(4),
		},
	}, nil
}

func write(_ *array.Exec, a *encoded) (*wire.Parts, error) {
	return &wire.Parts{
		Metadata: wire.Message{}.PType(1, a.Lengths.DType()).Count(3, a.tokenOffsets.Len()-1).Count(4, a.NumCodes).
			PType(5, a.tokenOffsets.DType()).PType(6, a.codes.DType()).PType(7, a.Offsets.DType()),
		Buffers:  []wire.Buffer{{Bytes: a.tokens}},
		Children: wire.Children(a.tokenOffsets, a.codes, a.Offsets, a.Lengths, a.Valid),
	}, nil
}
