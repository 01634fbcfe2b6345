package writer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

// columnOption is a choice for one column, which is checked once the column's dtype is known.
type columnOption struct {
	column string
	// what names the choice in an error.
	what  string
	apply func(p *plan, dt dtype.DType, c *columnChoices) error
}

const schemeChoice = "a scheme"

func (o columnOption) isScheme() bool { return o.what == schemeChoice }

// columnChoices is all that the caller chose for one column.
type columnChoices struct {
	// name is the column as the caller spelled it, and what one of the choices.
	name, what string
	path       []string
	scheme     *registry.Scheme
	// keyID, if not empty, encrypts the column.
	keyID string
	// stack replaces the stages of the column and its fields, and top goes above those of the column alone.
	stack, top []registry.LayoutWriter
}

func forColumn(column, what string, apply func(*plan, dtype.DType, *columnChoices) error) Option {
	return func(c *config) { c.columnOptions = append(c.columnOptions, columnOption{column, what, apply}) }
}

// Scheme makes the named scheme encode a column, or the elements or fields within it
// that the scheme accepts. A field of a struct column is named as in "s.field".
func Scheme(column, scheme string) Option {
	return forColumn(column, schemeChoice, func(p *plan, dt dtype.DType, c *columnChoices) error {
		s, err := p.registry.Scheme(scheme)
		if err != nil {
			return err
		}
		if err := p.target.RequireScheme(s); err != nil {
			return fmt.Errorf("scheme %s: %w", s.Name, err)
		}
		if !acceptsAny(&s, dt) {
			return format.Invalidf("scheme %s does not apply to %s", s.Name, dt)
		}
		c.scheme = &s
		return nil
	})
}

func acceptsAny(s *registry.Scheme, dt dtype.DType) bool {
	return s.Accepts(dt) || slices.ContainsFunc(children(dt), func(child dtype.DType) bool { return acceptsAny(s, child) })
}

// ColumnLayouts is [Layouts] for one column and the fields within it, which is named as for [Scheme].
func ColumnLayouts(column string, stages ...string) Option {
	return forColumn(column, "a stack", func(p *plan, _ dtype.DType, c *columnChoices) (err error) {
		c.stack, err = p.stackOf(stages)
		return err
	})
}

// Stage puts a stage on top of the stack of one column, which is named as for [Scheme]. It needs no
// registering, so it can carry settings of its own. The fields within the column do not get it again.
func Stage(column string, stage registry.LayoutWriter) Option {
	return forColumn(column, "the stage "+stage.Name, func(_ *plan, _ dtype.DType, c *columnChoices) error {
		if stage.New == nil {
			return format.Invalidf("the stage %s has no function", stage.Name)
		}
		c.top = append(c.top, stage)
		return nil
	})
}

func (p *plan) stackOf(names []string) (stack []registry.LayoutWriter, err error) {
	stack = make([]registry.LayoutWriter, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		stack[i], err = p.registry.LayoutWriter(names[i])
	}
	return stack, err
}

// choose applies the options of single columns to rows of dt.
func (p *plan) choose(dt dtype.DType) error {
	p.columns = map[string]columnChoices{}
	for _, o := range p.columnOptions {
		path, field, err := findField(dt, o.column)
		choices := p.columns[pathKey(path)]
		if err == nil {
			err = o.apply(p, field, &choices)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", o.column, err)
		}
		choices.name, choices.what, choices.path = o.column, o.what, path
		p.columns[pathKey(path)] = choices
	}
	return nil
}

// findField returns the path and the dtype of a column, or of a field that is named as in "s.field".
func findField(dt dtype.DType, column string) (path []string, _ dtype.DType, _ error) {
	path = []string{column}
	if _, err := dt.FieldIndex(column); err != nil && strings.Contains(column, ".") {
		path = strings.Split(column, ".")
	}
	for _, name := range path {
		i, err := dt.FieldIndex(name)
		if err != nil {
			return nil, dt, err
		}
		dt = dt.Fields()[i].DType
	}
	return path, dt, nil
}

func pathKey(names []string) string {
	var key strings.Builder
	for _, name := range names {
		key.WriteString(strconv.Itoa(len(name)))
		key.WriteByte(':')
		key.WriteString(name)
	}
	return key.String()
}
