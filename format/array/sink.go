package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/kernel"
)

// PieceLen is the most values that [Sink.Each] receives at once: few enough to
// stay in the first-level cache, and a whole number of FastLanes blocks.
const PieceLen = 2048

// Sink receives fixed-width values as an [IntoDecoder] produces them, and says
// how to transform them on the way.
type Sink struct {
	// Add is first added to every integer, wrapping at its width.
	Add uint64
	// Dst receives all the values, unless Each is set.
	Dst []byte
	// Each receives the values in consecutive pieces of at most PieceLen; at
	// counts the values before the piece. It must neither keep nor change them.
	Each func(at int, values []byte) error
}

// Fill delivers n values that produce writes a piece at a time, each piece but the
// last of PieceLen. Fill applies Add; an encoding that can fuse it clears it first.
func (s Sink) Fill(x *Exec, n, width int, produce func(at int, dst []byte) error) error {
	scratch, err := s.scratch(x, n, width)
	if err != nil {
		return err
	}
	defer x.Free(scratch)
	for at := 0; at < n; at += PieceLen {
		dst := s.room(scratch, at, min(PieceLen, n-at), width)
		if err := produce(at, dst); err != nil {
			return err
		}
		if err := s.deliver(at, dst, width); err != nil {
			return err
		}
	}
	return nil
}

// Map delivers what convert makes of each piece of the chosen rows of child:
// as many values, of the given width. It returns the validity of those rows.
func (s Sink) Map(x *Exec, child Array, rows Rows, width int, convert func(at int, dst, src []byte) error) (Validity, error) {
	scratch, err := s.scratch(x, rows.count, width)
	if err != nil {
		return Validity{}, err
	}
	defer x.Free(scratch)
	childWidth := child.DType().Width()
	return DecodeInto(x, child, rows, Sink{Each: func(at int, src []byte) error {
		dst := s.room(scratch, at, len(src)/childWidth, width)
		if err := convert(at, dst, src); err != nil {
			return err
		}
		return s.deliver(at, dst, width)
	}})
}

func (s Sink) scratch(x *Exec, n, width int) ([]byte, error) {
	if s.Each == nil {
		return nil, nil
	}
	return x.Alloc(min(n, PieceLen), width)
}

func (s Sink) room(scratch []byte, at, n, width int) []byte {
	if s.Each == nil {
		return s.Dst[at*width : (at+n)*width]
	}
	return scratch[:n*width]
}

func (s Sink) deliver(at int, values []byte, width int) error {
	if s.Add != 0 {
		kernel.Add(values, values, width, s.Add)
	}
	if s.Each == nil {
		return nil
	}
	return s.Each(at, values)
}

// Write delivers values that are already decoded.
func (s Sink) Write(x *Exec, values []byte, width int) error {
	if s.Each == nil || s.Add != 0 {
		return s.Fill(x, len(values)/width, width, func(at int, dst []byte) error {
			copy(dst, values[at*width:])
			return nil
		})
	}
	for at := 0; at*width < len(values); at += PieceLen {
		if err := s.Each(at, values[at*width:min(len(values), (at+PieceLen)*width)]); err != nil {
			return err
		}
	}
	return nil
}

// DecodeInto delivers the chosen rows of a primitive or decimal array to sink,
// and returns their validity.
func DecodeInto(x *Exec, a Array, rows Rows, sink Sink) (Validity, error) {
	if err := enter(x, a, rows); err != nil {
		return Validity{}, err
	}
	width := a.DType().Width()
	switch {
	case width == 0 || sink.Add != 0 && !a.DType().IsInteger():
		return Validity{}, format.Invalidf("values of %s do not suit the sink", a.DType())
	case sink.Each == nil && len(sink.Dst)/width < rows.count:
		return Validity{}, format.Invalidf("%d bytes cannot take %d values of %s", len(sink.Dst), rows.count, a.DType())
	case rows.count == 0:
		return Validity{}, nil
	}
	if d, ok := a.(IntoDecoder); ok {
		v, err := d.DecodeInto(x, rows, sink)
		return v, format.Stored(err)
	}
	f, err := As[Fixed](x, a, rows)
	if err != nil {
		return Validity{}, err
	}
	return f.Validity(), sink.Write(x, f.Data(), width)
}

// DecodeFixed implements Decode for an [IntoDecoder].
func DecodeFixed(x *Exec, a IntoDecoder, rows Rows) (Array, error) {
	dst, err := x.Alloc(rows.count, a.DType().Width())
	if err != nil {
		return nil, err
	}
	validity, err := DecodeInto(x, a, rows, Sink{Dst: dst})
	if err != nil {
		return nil, err
	}
	return NewFixed(a.DType(), dst, validity)
}
