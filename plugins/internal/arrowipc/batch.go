package arrowipc

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/encoding/variant"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/internal/columns"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/registry"
)

// readColumns returns the column of each batch, having checked that its Arrow type holds values of dt.
func readColumns(x *array.Exec, stream []byte, dt dtype.DType) (found []columns.Column, err error) {
	f, stream, err := readSchema(stream)
	for err == nil {
		var m *message
		m, stream, err = cutMessage(stream, headerBatch)
		if m == nil {
			break
		}
		if m.has(batchCompression) {
			return nil, errors.New("a compressed Arrow batch")
		}
		b := batchReader{x: x, body: m.body, nodes: m.numbers(batchNodes, 2), buffers: m.numbers(batchBuffers, 2), counts: m.numbers(batchVariadicCounts, 1)}
		found = append(found, b.column(&f, dt))
		err = b.err
	}
	return found, err
}

// numbers returns the bytes of a vector whose items are so many i64 each.
func (t table) numbers(number, each int) []byte {
	start, n := t.vector(number)
	return t.Bytes[start:][:8*each*n]
}

// batchReader takes the nodes and buffers of a batch in order, and remembers the first error.
type batchReader struct {
	x                            *array.Exec
	body, nodes, buffers, counts []byte
	err                          error
}

func (b *batchReader) fail(err error) { b.err = cmp.Or(b.err, err) }

func (b *batchReader) next(from *[]byte) int {
	if len(*from) < 8 || binary.LittleEndian.Uint64(*from) > math.MaxInt/4 {
		b.fail(errors.New("an Arrow batch does not describe all its columns"))
		return 0
	}
	n := binary.LittleEndian.Uint64(*from)
	*from = (*from)[8:]
	return int(n)
}

func (b *batchReader) buffer() []byte {
	offset, size := b.next(&b.buffers), b.next(&b.buffers)
	if offset+size > len(b.body) {
		b.fail(errCutShort)
		return nil
	}
	// Buffers may overlap, so each counts as work.
	b.fail(b.x.Reserve(1, 64))
	return b.body[offset:][:size:size]
}

func (b *batchReader) alloc(n, size int) []byte {
	room, err := b.x.Alloc(n, size)
	b.fail(err)
	return room
}

// narrow returns integers of any width as u32.
func (b *batchReader) narrow(data []byte, width int) []byte {
	if width == 4 {
		return data
	}
	words := b.alloc(len(data)/width, 4)
	for i := range len(words) / 4 {
		binary.LittleEndian.PutUint32(words[4*i:], uint32(min(deliver.Word(data, width, i), math.MaxUint32)))
	}
	return words
}

func (b *batchReader) require(ok bool, f *field, dt dtype.DType) bool {
	if !ok {
		got, _ := f.dtype(new(registry.Registry))
		b.fail(format.Invalidf("the Arrow type of %s does not match %s", got, dt))
	}
	return b.err == nil
}

func (b *batchReader) column(f *field, dt dtype.DType) columns.Column {
	c := columns.Column{Len: b.next(&b.nodes)}
	nulls := b.next(&b.nodes)
	switch {
	case b.err != nil:
		return c
	case f.kind == kindRuns:
		b.runs(&c, f, dt)
		return c
	case f.kind == kindNull:
		b.require(dt.Kind() == dtype.KindNull, f, dt)
		return c
	}
	if validity := b.buffer(); nulls > 0 {
		c.Validity = validity
	}
	isVariant := false
	for dt.HasStorage() {
		isVariant, dt = dt.Kind() == dtype.KindVariant, dt.Storage()
	}
	switch f.kind {
	case kindStruct:
		b.fields(&c, f, dt, isVariant)
	case kindFixedList:
		if b.require(dt.Kind() == dtype.KindFixedSizeList && dt.ListSize() == f.params[0], f, dt) {
			c.Children = []columns.Column{b.column(&f.children[0], dt.Elem())}
		}
	case kindList, kindLargeList, kindListView, kindLargeListView, kindMap:
		b.lists(&c, f, dt)
	case kindFixedBinary:
		b.fixedBinary(&c, f, dt)
	default:
		b.leaf(&c, f, dt)
	}
	return c
}

func (b *batchReader) runs(c *columns.Column, f *field, dt dtype.DType) {
	endType, err := f.children[0].leafType()
	if !b.require(err == nil && endType.IsInteger(), f, dt) {
		return
	}
	ends := b.column(&f.children[0], endType)
	if b.err == nil {
		c.Form, c.Buffers = columns.Runs, [][]byte{b.narrow(ends.Buffers[0][:ends.Len*endType.Width()], endType.Width())}
		c.Children = []columns.Column{b.column(&f.children[1], dt)}
	}
}

func (b *batchReader) fields(c *columns.Column, f *field, dt dtype.DType, isVariant bool) {
	if isVariant && slices.ContainsFunc(f.children, func(child field) bool { return child.name == "typed_value" }) {
		b.fail(b.unshred(c, f))
		return
	}
	if !b.require(dt.Kind() == dtype.KindStruct && len(dt.Fields()) == len(f.children), f, dt) {
		return
	}
	for i, wanted := range dt.Fields() {
		c.Children = append(c.Children, b.column(&f.children[i], wanted.DType))
	}
	if isVariant && f.children[0].name == "value" {
		slices.Reverse(c.Children)
	}
}

// unshred reads the children of a shredded variant, and makes c the column of its whole values.
func (b *batchReader) unshred(c *columns.Column, f *field) error {
	times, err := registry.New(temporal.Plugin())
	if err != nil {
		return err
	}
	dt, err := f.plainType(times)
	if err != nil {
		return err
	}
	if b.fields(c, f, dt, false); b.err != nil {
		return b.err
	}
	parts, err := columns.Assemble(b.x, *c, dt.AsNullable())
	if err != nil {
		return err
	}
	whole, err := variant.Unshred(b.x, parts.(*array.Struct))
	if err != nil {
		return err
	}
	*c, err = columns.Flatten(b.x, whole, columns.Style{})
	return err
}

func (f *field) offsetWidth() int {
	if f.kind == kindLargeList || f.kind == kindLargeListView || f.kind == kindLargeText || f.kind == kindLargeBinary {
		return 8
	}
	return 4
}

func (b *batchReader) lists(c *columns.Column, f *field, dt dtype.DType) {
	if !b.require(dt.Kind() == dtype.KindList, f, dt) {
		return
	}
	c.Buffers = [][]byte{b.narrow(b.buffer(), f.offsetWidth())}
	if f.kind == kindListView || f.kind == kindLargeListView {
		c.Form, c.Buffers = columns.Views, append(c.Buffers, b.narrow(b.buffer(), f.offsetWidth()))
	}
	c.Children = []columns.Column{b.column(&f.children[0], dt.Elem())}
}

func (b *batchReader) fixedBinary(c *columns.Column, f *field, dt dtype.DType) {
	width, data := f.params[0], b.buffer()
	if dt.SameValues(dtype.FixedSizeList(dtype.U8.DType(), uint32(width))) {
		c.Children = []columns.Column{{Len: len(data), Buffers: [][]byte{data}}}
		return
	}
	offsets := b.alloc(c.Len+1, 4)
	if b.require(dt.IsBytes() && c.Len <= math.MaxInt32/max(width, 1), f, dt) {
		kernel.Ramp(offsets, 4, 0, uint64(width))
		c.Buffers = [][]byte{offsets, data}
	}
}

func (b *batchReader) leaf(c *columns.Column, f *field, dt dtype.DType) {
	got, err := f.leafType()
	b.fail(err)
	if got.HasStorage() {
		got = got.Storage()
	}
	sameScale := got.Kind() == dtype.KindDecimal && dt.Kind() == dtype.KindDecimal && got.Scale() == dt.Scale()
	if !b.require(got.SameValues(dt) || sameScale || got.IsBytes() && dt.IsBytes(), f, dt) {
		return
	}
	c.Buffers = [][]byte{b.buffer()}
	switch {
	case sameScale:
		c.Width = f.params[2] / 8
	case f.kind == kindTextView || f.kind == kindBinaryView:
		c.Form = columns.Views
		for n := b.next(&b.counts); n > 0 && b.err == nil; n-- {
			c.Buffers = append(c.Buffers, b.buffer())
		}
	case dt.IsBytes():
		c.Buffers = [][]byte{b.narrow(c.Buffers[0], f.offsetWidth()), b.buffer()}
	case dt.Kind() == dtype.KindStruct:
		b.splitIntervals(c, dt)
	}
}

// splitIntervals gives each part of an interval a column of its own.
func (b *batchReader) splitIntervals(c *columns.Column, dt dtype.DType) {
	stride, at := 0, 0
	for _, part := range dt.Fields() {
		stride += part.DType.Width()
	}
	whole := c.Buffers[0]
	for _, part := range dt.Fields() {
		width := part.DType.Width()
		values := b.alloc(len(whole)/stride, width)
		for row := range len(values) / width {
			copy(values[row*width:][:width], whole[row*stride+at:])
		}
		c.Children, at = append(c.Children, columns.Column{Len: len(values) / width, Buffers: [][]byte{values}}), at+width
	}
}
