package writer

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/vortex/vortex/internal/file/container"
)

// withholdCategories takes the values of encrypted columns out of the Arrow schema entry, which is in the
// clear. It is done here since the entry may come from any input, by way of [Writer.SetMetadata].
func (w *Writer) withholdCategories() (err error) {
	i := slices.IndexFunc(w.metadata, func(v container.Value) bool { return v.Key == container.ArrowSchemaKey })
	if i < 0 || w.plan.encryption.Keys == nil {
		return nil
	}
	var entry map[string]json.RawMessage
	var known struct {
		Fields     []struct{ Name string }
		Categories map[int]json.RawMessage
	}
	if json.Unmarshal(w.metadata[i].Data, &entry) != nil || json.Unmarshal(w.metadata[i].Data, &known) != nil {
		w.metadata = slices.Delete(w.metadata, i, i+1) // no reader could use it
		return nil
	}
	maps.DeleteFunc(known.Categories, func(field int, _ json.RawMessage) bool {
		if field < 0 || field >= len(known.Fields) {
			return true
		}
		// A column that is not there may have been encrypted under another name.
		_, present := w.dt.LookupField(known.Fields[field].Name)
		return !present || w.Encrypts(known.Fields[field].Name)
	})
	if entry["categories"] == nil {
		return nil
	}
	if entry["categories"], err = json.Marshal(known.Categories); err != nil {
		return err
	}
	w.metadata[i].Data, err = json.Marshal(entry)
	return err
}
