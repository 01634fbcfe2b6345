package reader

import (
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

// DecryptedColumns returns the columns of a scan's result, or the fields within them, whose values
// are those of an encrypted column or are computed from one, with the ID of its key. It tells a program what
// it must not store in the clear. A table that was opened without [Keys] has none.
func DecryptedColumns(ctx context.Context, t Table, opts ...ScanOption) ([]EncryptedColumn, error) {
	p, err := newPlan(t.DType(), unknownRows, t.Registry(), opts)
	if err != nil {
		return nil, err
	}
	var sealed []EncryptedColumn
	switch t := t.(type) {
	case *File:
		if t.encryption.Keys != nil {
			sealed = t.EncryptedColumns()
		}
	case *Union:
		if sealed, err = t.encryptedColumns(ctx, p); err != nil {
			return nil, err
		}
	}
	if len(sealed) == 0 || !p.projected && !p.computes() {
		return sealed, nil
	}
	lineages, err := p.lineages()
	if err != nil {
		return nil, err
	}
	var found []EncryptedColumn
	for i, o := range lineages {
		for _, from := range o.from {
			found = append(found, o.trace(p.dt.Fields()[i].Name, fieldNames(p.table, from.Steps), sealed)...)
		}
	}
	return found, nil
}

// encryptedColumns returns those of the files that a scan may read, if there are keys.
func (u *Union) encryptedColumns(ctx context.Context, p *plan) (all []EncryptedColumn, _ error) {
	if u.encryption.Keys == nil {
		return nil, nil
	}
	seen := map[string]bool{}
	for m, passes := range u.needed(ctx, p, p.rows()) {
		if !passes {
			continue
		}
		f, err := u.open(ctx, m)
		if err != nil {
			return nil, err
		}
		if f == nil {
			continue
		}
		for _, column := range f.EncryptedColumns() {
			if key := fmt.Sprintf("%q", column); !seen[key] {
				seen[key], all = true, append(all, column)
			}
		}
	}
	return all, nil
}

// lineage is the columns of the table from which one column of a result comes.
type lineage struct {
	from []expr.Path
	// unchanged says that it is the one column itself.
	unchanged bool
}

func (p *plan) lineages() (lineages []lineage, _ error) {
	if !p.computes() {
		for _, path := range p.paths {
			lineages = append(lineages, lineage{[]expr.Path{path}, true})
		}
		return lineages, nil
	}
	r, err := p.resolve(p.table)
	if err != nil {
		return nil, err
	}
	for _, item := range r.items {
		var o lineage
		_, o.unchanged = item.Value.Column()
		item.Value.Rewrite(func(e expr.Expr) (expr.Expr, bool) {
			c, isColumn := e.Column()
			if !isColumn {
				return e, false
			}
			// The * of count(*) is no column's values.
			if path, err := c.Find(p.table); err == nil && len(path.Steps) > 0 {
				o.from = append(o.from, path)
			}
			return e, true
		})
		lineages = append(lineages, o)
	}
	return lineages, nil
}

// trace returns the parts of the named result that come from those of the encrypted columns that overlap the path.
func (o lineage) trace(name string, path []string, sealed []EncryptedColumn) (found []EncryptedColumn) {
	for _, column := range sealed {
		shared := min(len(path), len(column.Path))
		if !slices.Equal(path[:shared], column.Path[:shared]) {
			continue
		}
		result := EncryptedColumn{[]string{name}, column.KeyID}
		if o.unchanged {
			result.Path = append(result.Path, column.Path[shared:]...)
		}
		found = append(found, result)
	}
	return found
}

// fieldNames returns the names of the fields that steps take, up to the first step into something else.
func fieldNames(dt dtype.DType, steps []int) (names []string) {
	for _, step := range steps {
		if step < 0 {
			break
		}
		names, dt = append(names, dt.Fields()[step].Name), dt.Fields()[step].DType
	}
	return names
}
