// Package json holds the extension type "vortex.json": well-formed JSON, stored as
// text, with no metadata. It claims nothing, since one value has many spellings.
//
// The empty string is admitted too: it is what a non-nullable field holds under a null parent.
package json

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/registry"
)

// ID names the type in files.
const ID format.ExtID = "vortex.json"

const arrowName = "arrow.json"

// DType returns the type of JSON documents. Its Go type is [json.RawMessage].
func DType() dtype.DType {
	dt, _ := dtype.Extension(document{}) // it has no metadata to be wrong
	return dt
}

// Plugin returns the plugin that reads the type.
func Plugin() registry.Plugin {
	return registry.Plugin{Name: "json", ExtTypes: []registry.ExtType{{ID: ID, Read: read, ArrowName: arrowName, FromArrow: fromArrow}}}
}

func read(metadata []byte, _ dtype.DType) (dtype.ExtType, error) {
	if len(metadata) > 0 {
		return nil, errors.New("the metadata is not empty")
	}
	return document{}, nil
}

func fromArrow(_ string, storage dtype.DType) (dtype.ExtType, error) {
	if storage.Kind() != dtype.KindUTF8 {
		return nil, errors.New("the storage is not text")
	}
	return document{}, nil
}

type document struct{}

var _ array.Checker = document{}

func (document) ID() format.ExtID                         { return ID }
func (document) Metadata() []byte                         { return nil }
func (document) Storage() dtype.DType                     { return dtype.UTF8() }
func (document) Validate() error                          { return nil }
func (document) Claims() dtype.Claims                     { return 0 }
func (document) String() string                           { return "json" }
func (document) ArrowExtension() (name, metadata string)  { return arrowName, "" }
func (document) FormatValue(storage scalar.Scalar) string { return storage.Text() }
func (document) CheckValue(storage scalar.Scalar) error   { return check([]byte(storage.Text())) }

func (document) CheckValues(x *array.Exec, storage array.Array) error {
	text, err := array.As[*array.Bytes](x, storage, array.All(storage))
	if err != nil {
		return err
	}
	for row := range text.Validity().Rows(text.Len()).All() {
		if err := check(text.At(row)); err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
	}
	return nil
}

func check(text []byte) error {
	if len(text) > 0 && !json.Valid(text) {
		return fmt.Errorf("%.40q is not well-formed JSON", text)
	}
	return nil
}

func (document) ToGo(storage scalar.Scalar) (any, error) { return json.RawMessage(storage.Text()), nil }

func (document) FromGo(v any) (scalar.Scalar, error) {
	text, ok := v.(json.RawMessage)
	if !ok {
		return scalar.Scalar{}, format.Invalidf("a %T is not a value of json", v)
	}
	if !json.Valid(text) {
		return scalar.Scalar{}, format.Invalidf("%.40q is not well-formed JSON", text)
	}
	return scalar.UTF8(string(text))
}
