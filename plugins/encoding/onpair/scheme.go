package onpair

import (
	"github.com/vortex/vortex/format/array"
	codec "github.com/vortex/vortex/internal/codec/onpair"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

// leastText is the fewest bytes on which a dictionary can beat FSST's smaller table.
const leastText = 8 << 10

func fit(in *registry.Input, c text.Column) (*codec.Encoder, int) {
	return text.Fit(in, c, func() *codec.Encoder {
		var opts codec.Options
		if in.Compact {
			opts.MaxBits, opts.SampleBytes = 14, min(max(len(c.Data)/3, 64<<10), 1<<20)
		}
		return codec.Train(c.Data, c.Offsets, opts)
	})
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil || len(c.Data) < leastText {
		return registry.Skip, err
	}
	_, size := fit(in, c)
	return c.CodedSize(size), nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return nil, err
	}
	encoder, size := fit(in, c)
	// A code takes more than a byte, so this is room for them all.
	codes, err := array.Make[uint16](x, size)
	if err != nil {
		return nil, err
	}
	offsets, err := array.Make[uint32](x, len(c.Offsets))
	if err != nil {
		return nil, err
	}
	codes, offsets = encoder.Encode(codes, offsets, c.Data, c.Offsets)
	a := &encoded{tokens: encoder.Dict().Bytes(), codes: array.FromSlice(codes)}
	if a.tokenOffsets, err = array.Narrowest(x, array.FromSlice(encoder.Dict().Offsets())); err != nil {
		return nil, err
	}
	a.Coded, err = c.Coded(x, in.Array, offsets)
	return a, err
}
