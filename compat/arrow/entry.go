package arrow

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

// SchemaKey is the key of the file metadata entry that holds the Arrow schema.
const SchemaKey = "vortexgo.arrow_schema"

const entryVersion = 1

// entry is the value under SchemaKey. It is JSON and not Arrow's own serialization,
// whose reader allocates and recurses as far as damaged bytes tell it to.
type entry struct {
	Version    int                          `json:"version"`
	Fields     []storedField                `json:"fields"`
	Metadata   storedMetadata               `json:"metadata,omitempty"`
	Categories map[int]arrowconv.Categories `json:"categories,omitempty"`
}

func marshalEntry(schema *arrow.Schema, categories map[int]arrowconv.Categories) ([]byte, error) {
	return json.Marshal(entry{entryVersion, storeFields(schema.Fields()), storeMetadata(schema.Metadata()), categories})
}

// parseEntry returns an empty entry for one that is absent, damaged or of another
// version: the values do not depend on it.
func parseEntry(b []byte) entry {
	var e entry
	if json.Unmarshal(b, &e) != nil || e.Version != entryVersion {
		return entry{}
	}
	return e
}

// restore returns the schema of the columns of dt, and their categories. A column
// gets its stored field only if that is an Arrow form of its dtype.
func (e entry) restore(x *array.Exec, r arrowconv.Resolver, dt dtype.DType) (*arrow.Schema, map[int]arrowconv.Categories, error) {
	plain, err := arrowconv.Schema(dt)
	if err != nil {
		return nil, nil, err
	}
	fields, categories := plain.Fields(), map[int]arrowconv.Categories{}
	columns := arrowconv.Columns(dt)
	sameOrder := slices.EqualFunc(e.Fields, columns, func(f storedField, c dtype.Field) bool { return f.Name == c.Name })
	byName := make(map[string]int, len(e.Fields))
	for i, f := range e.Fields {
		byName[f.Name] = i
	}
	for i, column := range columns {
		at, ok := byName[column.Name]
		if !ok {
			continue
		}
		if sameOrder { // names can repeat
			at = i
		}
		if f, ok := e.Fields[at].load(); ok && suits(x.Fork(), r, f, column.DType) {
			fields[i], categories[i] = f, e.Categories[at]
		}
	}
	metadata := e.Metadata.load()
	return arrow.NewSchema(fields, &metadata), categories, nil
}

func suits(x *array.Exec, r arrowconv.Resolver, f arrow.Field, dt dtype.DType) bool {
	if imported, err := arrowconv.DType(r, f); err != nil || !imported.Equal(dt) || arrowconv.IsShredded(f) {
		return false
	}
	empty, err := builder.New(x, dt).Finish()
	if err == nil {
		_, err = arrowconv.Export(x, empty, f.Type)
	}
	return err == nil
}
