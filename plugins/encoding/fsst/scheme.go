package fsst

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	codec "github.com/vortex/vortex/internal/codec/fsst"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

// leastText is the fewest bytes that can pay for a table and two more nodes.
const leastText = 256

func fit(in *registry.Input, c text.Column) (*codec.Encoder, int) {
	return text.Fit(in, c, func() *codec.Encoder { return codec.Train(c.Data, c.Offsets) })
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil || len(c.Data) < leastText || len(c.Data) > codec.MaxText {
		return registry.Skip, err
	}
	_, size := fit(in, c)
	return c.CodedSize(size), nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil || len(c.Data) > codec.MaxText {
		return nil, err
	}
	encoder, size := fit(in, c)
	codes, err := x.Alloc(max(size+size/8, len(c.Data)/2), 1)
	if err != nil {
		return nil, err
	}
	offsets, err := array.Make[uint32](x, len(c.Offsets))
	if err != nil {
		return nil, err
	}
	codes, offsets = encoder.Encode(codes, offsets, c.Data, c.Offsets)
	coded, err := c.Coded(x, in.Array, offsets)
	return &encoded{coded, encoder.Table(), wire.RangedOf(codes)}, err
}
