package expr

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Projection computes columns from rows of one dtype. It is safe for concurrent use.
type Projection struct {
	values  []*value
	columns []Path
	dt      dtype.DType
}

// Project checks items against rows of dt. The catalog may be nil if they call no function.
func Project(items []Named, dt dtype.DType, catalog Catalog) (*Projection, error) {
	b, p := newBinder(dt, catalog), new(Projection)
	var fields []dtype.Field
	for _, item := range Expand(items, dt) {
		v, err := b.fixedValue(item.Value)
		if err != nil {
			return nil, err
		}
		p.values, fields = append(p.values, v), append(fields, dtype.Field{Name: item.Name, DType: v.dt})
	}
	p.columns, p.dt = b.columns, dtype.Struct(fields...)
	return p, nil
}

// Expand returns items with each * replaced by the columns of dt, and with the names that [Named] gives by default.
func Expand(items []Named, dt dtype.DType) (expanded []Named) {
	for _, item := range items {
		switch c, isColumn := item.Value.Column(); {
		case item.Name != "":
		case isColumn && len(c.steps) == 0 && dt.Kind() == dtype.KindStruct:
			for _, f := range dt.Fields() {
				expanded = append(expanded, Col(f.Name).As(f.Name))
			}
			continue
		case isColumn && len(c.steps) == 1 && !c.steps[0].storage:
			item.Name = c.steps[0].field
		default:
			item.Name = item.Value.String()
		}
		expanded = append(expanded, item)
	}
	return expanded
}

// Columns returns the columns that the projection reads.
func (p *Projection) Columns() []Path { return p.columns }

// DType returns the struct of the results.
func (p *Projection) DType() dtype.DType { return p.dt }

// Eval returns the results for n rows of the projection's columns. One that is only a column stays encoded.
func (p *Projection) Eval(x *array.Exec, n int, columns []array.Array) (*array.Struct, error) {
	e := evaluator{x: x, read: func(column int, _ array.Rows) (array.Array, error) { return columns[column], nil }}
	fields := make([]array.Array, len(p.values))
	for i, v := range p.values {
		var err error
		if fields[i], err = e.value(v, array.Range(0, n)); err != nil {
			return nil, fmt.Errorf("%s: %w", v, err)
		}
	}
	return array.NewStruct(p.dt, n, fields, array.Validity{})
}

// Apply is [Projection.Eval] for a, which has the dtype that the projection was checked against.
func (p *Projection) Apply(x *array.Exec, a array.Array) (*array.Struct, error) {
	a, err := array.Canonicalize(x, a, array.All(a))
	columns := make([]array.Array, len(p.columns))
	for i := 0; i < len(columns) && err == nil; i++ {
		columns[i], err = Descend(x, a, p.columns[i].Steps)
	}
	if err != nil {
		return nil, err
	}
	return p.Eval(x, a.Len(), columns)
}
