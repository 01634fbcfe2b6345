package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/stagger"
)

// Export decodes a into an Arrow array of type t. The result shares the memory of a and of x.
func Export(x *array.Exec, a array.Array, t arrow.DataType) (arrow.Array, error) {
	return new(Exporter).Column(x, 0, a, t)
}

// Exporter exports the columns of one table, from one goroutine. A dictionary that
// it makes starts with the one that it last made in the same place.
type Exporter struct {
	// Turn tells apart the batches that are exported at the same time.
	Turn int
	// Lease, if set, counts the exported buffers.
	Lease *Lease
	// Categories holds, by column, the values that the column's dictionary starts with.
	Categories map[int]Categories

	dictionaries map[place]*dictionary
}

// place names the nth dictionary in the type of a column.
type place struct{ column, nth int }

// Record decodes a into a record of the schema, which describes its [Columns].
func (e *Exporter) Record(x *array.Exec, a array.Array, schema *arrow.Schema) (arrow.RecordBatch, error) {
	columns := []array.Array{a}
	if a.DType().Kind() == dtype.KindStruct {
		table, err := array.As[*array.Struct](x, a, array.All(a))
		if err != nil {
			return nil, err
		}
		if !table.Validity().AllValid() {
			return nil, format.Unsupportedf("a row of the table is null as a whole, which an Arrow record cannot hold")
		}
		columns = table.Fields()
	}
	if len(columns) != schema.NumFields() {
		return nil, format.Invalidf("a schema of %d columns does not match %s", schema.NumFields(), a.DType())
	}
	exported := make([]arrow.Array, len(columns))
	for step := range columns {
		i := stagger.Column(e.Turn, step, len(columns))
		f := schema.Field(i)
		out, err := e.Column(x, i, columns[i], f.Type)
		if err != nil {
			return nil, inColumn(f.Name, err)
		}
		defer out.Release()
		exported[i] = out
	}
	return arrowarray.NewRecordBatch(schema, exported, int64(a.Len())), nil
}

// Column is [Export] for column i of the table.
func (e *Exporter) Column(x *array.Exec, i int, a array.Array, t arrow.DataType) (arrow.Array, error) {
	data, err := (&export{e, x, place{column: i}}).data(a, t)
	if err != nil {
		return nil, err
	}
	defer data.Release()
	return arrowarray.MakeFromData(data), nil
}

// export is the state of exporting one column.
type export struct {
	*Exporter
	x    *array.Exec
	next place
}

// parts are the makings of an Arrow array, apart from its type and length.
type parts struct {
	validity   array.Validity
	buffers    [][]byte
	children   []arrow.ArrayData
	dictionary *arrowarray.Data
}

// data returns a as an array of t, with one reference that the caller owns.
func (e *export) data(a array.Array, t arrow.DataType) (*arrowarray.Data, error) {
	p, err := e.parts(a, StorageOf(t))
	for _, child := range p.children {
		defer child.Release()
	}
	if err != nil {
		return nil, err
	}
	buffers := make([]*memory.Buffer, 1+len(p.buffers))
	nulls := p.validity.NullCount()
	if nulls > 0 {
		buffers[0] = e.Lease.buffer(p.validity.Bits().Bytes())
	}
	for i, b := range p.buffers {
		buffers[1+i] = e.Lease.buffer(b)
	}
	if StorageOf(t).ID() == arrow.NULL {
		nulls = a.Len()
	}
	data := arrowarray.NewData(t, a.Len(), buffers, p.children, nulls, 0)
	if p.dictionary != nil {
		data.SetDictionary(p.dictionary)
		p.dictionary.Release()
	}
	for _, b := range buffers {
		if b != nil {
			b.Release()
		}
	}
	return data, nil
}

func (e *export) parts(a array.Array, t arrow.DataType) (parts, error) {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return e.dictionaryEncoded(a, t)
	case *arrow.RunEndEncodedType:
		return e.runEndEncoded(a, t)
	}
	dt := a.DType()
	if dt.Kind() == dtype.KindDecimal && sameScale(t, dt) && widthOf(t) > dt.Width() {
		return e.widened(a, widthOf(t))
	}
	c, err := array.Canonicalize(e.x, a, array.All(a))
	if err != nil {
		return parts{}, err
	}
	switch c := c.(type) {
	case *array.Null:
		if t.ID() == arrow.NULL {
			return parts{}, nil
		}
	case *array.Bool:
		if t.ID() == arrow.BOOL {
			return parts{validity: c.Validity(), buffers: [][]byte{c.Bits().Bytes()}}, nil
		}
	case array.Fixed:
		if dt.Kind() == dtype.KindPrimitive && holds(t, dt) || dt.Kind() == dtype.KindDecimal && sameScale(t, dt) && widthOf(t) == dt.Width() {
			return parts{validity: c.Validity(), buffers: [][]byte{c.Data()}}, nil
		}
	case *array.Bytes:
		return e.bytes(c, t)
	case *array.Struct:
		return e.structs(c, t)
	case *array.List:
		return e.lists(c, t)
	case *array.FixedSizeList:
		return e.fixedLists(c, t)
	case *array.Wrapper:
		return e.unwrapped(c, t)
	}
	return parts{}, mismatch(t, dt)
}

func (e *export) widened(a array.Array, width int) (parts, error) {
	dst, err := e.x.Alloc(a.Len(), width)
	if err != nil {
		return parts{}, err
	}
	v, err := array.DecodeWide(e.x, a, array.All(a), dst, width)
	return parts{validity: v, buffers: [][]byte{dst}}, err
}

func (e *export) unwrapped(a *array.Wrapper, t arrow.DataType) (p parts, err error) {
	storage := a.Storage()
	if a.DType().Kind() == dtype.KindVariant {
		if storage, err = variantStorage(e.x, storage, t); err != nil {
			return p, err
		}
	}
	return e.parts(storage, t)
}

// addChild exports a as the next child of p.
func (e *export) addChild(p *parts, a array.Array, t arrow.DataType) error {
	child, err := e.data(a, t)
	if err == nil {
		p.children = append(p.children, child)
	}
	return err
}
