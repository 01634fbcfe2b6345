package avro

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/twmb/avro"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

// node is an Avro type with the dtype that holds it.
type node struct {
	// kind is the Avro type. A union is "optional" if it is null or one other type, and otherwise "choice".
	kind string
	dt   dtype.DType
	// children are the fields of a record, the items of an array, the entries of a map, or the branches of a union.
	children []*node
	symbols  []string
	size     int
	// name is that of a record or a fixed in the plain schema.
	name string
}

// parser gives each node a name of its own.
type parser struct{ nodes int }

func parse(schema []byte) (*node, error) {
	parsed, err := avro.Parse(string(schema))
	if err != nil {
		return nil, damaged(err)
	}
	root := parsed.Root()
	return new(parser).node(root.ExpandReferences(), 0)
}

func (p *parser) new(kind string, dt dtype.DType, children ...*node) *node {
	p.nodes++
	return &node{kind: kind, dt: dt, children: children, name: fmt.Sprint("n", p.nodes)}
}

var primitives = map[string]dtype.DType{
	"null": dtype.Null(), "boolean": dtype.Bool(), "int": dtype.I32.DType(), "long": dtype.I64.DType(),
	"float": dtype.F32.DType(), "double": dtype.F64.DType(),
	"string": dtype.UTF8(), "enum": dtype.UTF8(), "bytes": dtype.Binary(), "fixed": dtype.Binary(),
}

func (p *parser) node(s *avro.SchemaNode, depth int) (*node, error) {
	if most := (format.Limits{}).WithDefaults().MaxDepth; depth > most {
		return nil, format.Limitf("the Avro schema nests more than %d deep", most)
	}
	if dt, ok := primitives[s.Type]; ok {
		n := p.new(s.Type, logicalType(s, dt))
		n.symbols, n.size = s.Symbols, s.Size
		return n, nil
	}
	switch s.Type {
	case "record", "error":
		return p.record(s, depth)
	case "union":
		return p.union(s, depth)
	case "array":
		items, err := p.node(s.Items, depth+1)
		if err != nil {
			return nil, err
		}
		return p.new("array", dtype.List(items.dt), items), nil
	case "map":
		values, err := p.node(s.Values, depth+1)
		if err != nil {
			return nil, err
		}
		dt, err := dtype.Map(dtype.UTF8(), values.dt, false)
		if err != nil {
			return nil, err
		}
		return p.new("array", dt, p.new("record", dt.Elem(), p.new("string", dtype.UTF8()), values)), nil
	}
	return nil, format.Unsupportedf("the Avro type %s, which holds itself", s.Type)
}

func (p *parser) record(s *avro.SchemaNode, depth int) (*node, error) {
	var fields []dtype.Field
	var children []*node
	for _, f := range s.Fields {
		child, err := p.node(&f.Type, depth+1)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		fields, children = append(fields, dtype.Field{Name: f.Name, DType: child.dt}), append(children, child)
	}
	return p.new("record", dtype.Struct(fields...), children...), nil
}

// union makes a struct of a choice, with a field for each branch, of which one has a value.
func (p *parser) union(s *avro.SchemaNode, depth int) (*node, error) {
	var fields []dtype.Field
	var branches []*node
	for _, b := range s.Branches {
		branch, err := p.node(&b, depth+1)
		if err != nil {
			return nil, err
		}
		if branches = append(branches, branch); b.Type != "null" {
			fields = append(fields, dtype.Field{Name: cmp.Or(b.Name, b.Type), DType: branch.dt.AsNullable()})
		}
	}
	hasNull := len(fields) < len(branches)
	switch len(fields) {
	case 0:
		return p.new("optional", dtype.Null(), branches...), nil
	case 1:
		return p.new("optional", fields[0].DType.WithNullable(hasNull), branches...), nil
	}
	return p.new("choice", dtype.Struct(fields...).WithNullable(hasNull), branches...), nil
}

var units = map[string]temporal.Unit{"millis": temporal.Milliseconds, "micros": temporal.Microseconds, "nanos": temporal.Nanoseconds}

// logicalType returns the dtype of a node's logical type. As Avro asks, one that is unknown or invalid is passed over.
func logicalType(s *avro.SchemaNode, plain dtype.DType) dtype.DType {
	if !s.OkLogicalType() {
		return plain
	}
	family, unit, _ := strings.Cut(strings.TrimPrefix(s.LogicalType, "local-"), "-")
	dt, err := plain, error(nil)
	switch family {
	case "decimal":
		dt, err = dtype.Decimal(s.Precision, s.Scale)
	case "uuid":
		dt = uuid.DType()
	case "date":
		dt, err = temporal.Date(temporal.Days)
	case "time":
		dt, err = temporal.Time(units[unit])
	case "timestamp":
		zone := "UTC"
		if strings.HasPrefix(s.LogicalType, "local-") {
			zone = ""
		}
		dt, err = temporal.Timestamp(units[unit], zone)
	}
	if err != nil {
		return plain
	}
	return dt
}

type object = map[string]any

func (n *node) plainSchema() []byte {
	schema, _ := json.Marshal(n.plain()) // it holds only strings, numbers, lists and maps
	return schema
}

func (n *node) plain() any {
	var children []any
	switch n.kind {
	case "enum":
		return "int"
	case "fixed":
		return object{"type": "fixed", "name": n.name, "size": n.size}
	case "array":
		return object{"type": "array", "items": n.children[0].plain()}
	case "record":
		children = []any{}
		for _, child := range n.children {
			children = append(children, object{"name": child.name, "type": child.plain()})
		}
		return object{"type": "record", "name": n.name, "fields": children}
	case "optional", "choice":
		children = []any{}
		for _, child := range n.children {
			branch := child.plain()
			if child.kind != "null" {
				branch = object{"type": "record", "name": child.branchName(), "fields": []any{object{"name": child.name, "type": branch}}}
			}
			children = append(children, branch)
		}
		return children
	}
	return n.kind
}

func (n *node) branchName() string { return "b" + n.name }
