package text

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// jsonFile is a JSON Lines file.
type jsonFile struct {
	input io.ReadSeeker
	root  shape
}

func surveyJSON(ctx context.Context, input io.ReadSeeker, s *settler) (source, dtype.DType, error) {
	file := &jsonFile{input: input}
	var state survey
	err := file.eachRow(ctx, func(object []byte, line int) error {
		state.line = line
		return file.root.seeObject(object, 0, &state)
	})
	if err != nil {
		return nil, dtype.DType{}, err
	}
	if file.root.objects == 0 {
		for _, given := range s.options.Schema {
			file.root.addField(given.Name)
		}
	}
	if len(file.root.fields) == 0 {
		return nil, dtype.DType{}, format.Invalidf("it is empty, or its objects are; --schema can give it columns")
	}
	file.root.walk(func(sh *shape) { s.learn(&sh.guess) })
	dt, err := file.root.inferFields("", s.options.Schema, s)
	return file, dt, err
}

// eachRow calls use on each line that is not blank, which is a valid JSON object.
func (f *jsonFile) eachRow(ctx context.Context, use func(object []byte, line int) error) error {
	text, err := rewind(f.input)
	if err != nil {
		return err
	}
	var s rowScanner
	s.start(text, readBytes, splitLines)
	for s.next() && ctx.Err() == nil {
		row := bytes.TrimSpace(s.scanner.Bytes())
		switch {
		case len(row) == 0:
			continue
		case string(row) == "null":
			row = []byte("{}")
		case row[0] != '{' || len(row) == 1:
			err = cmp.Or(checkIsText(row), format.Invalidf("%.20q is no whole object, and JSON Lines has one on each line", row))
		default:
			row, err = strictJSON(row)
		}
		if err == nil {
			err = use(row, s.line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", s.line, err)
		}
	}
	return cmp.Or(ctx.Err(), s.err())
}

func (f *jsonFile) load(ctx context.Context, batch *batcher) error {
	var fill jsonFiller
	bind := func(rows *builder.Struct) (err error) {
		fill, err = fillFields(rows, &f.root)
		return err
	}
	size := 0
	f.root.walk(func(*shape) { size += valueBytes })
	return f.eachRow(ctx, func(object []byte, _ int) error {
		if err := batch.startRow(bind); err != nil {
			return err
		}
		if err := fill(object); err != nil {
			return err
		}
		return batch.endRow(size + len(object))
	})
}

// jsonFiller appends a JSON value to a builder.
type jsonFiller func(value []byte) error

// newJSONFiller takes the spellings of dates from sh, or from the nearest shape that there is.
func newJSONFiller(b builder.Builder, sh *shape) (jsonFiller, error) {
	fill, err := fillValid(b, sh)
	return func(value []byte) error {
		if value[0] == 'n' {
			return appendNullTo(b)
		}
		return fill(value)
	}, err
}

func fillValid(b builder.Builder, sh *shape) (jsonFiller, error) {
	switch b := b.(type) {
	case *builder.Struct:
		fields, err := fillFields(b, sh)
		return func(value []byte) error {
			if value[0] != '{' {
				return misfit(value, b.DType())
			}
			defer b.EndRows(1)
			return fields(value)
		}, err
	case *builder.List:
		fill, err := newJSONFiller(b.Elements(), cmp.Or(sh.element, sh))
		return func(value []byte) error {
			if value[0] != '[' {
				return misfit(value, b.DType())
			}
			for element := range items(value) {
				if err := fill(element); err != nil {
					return err
				}
			}
			b.EndList()
			return nil
		}, err
	}
	return fillLeaf(b, spelling{mark: '.', order: sh.order})
}

func fillLeaf(b builder.Builder, sp spelling) (jsonFiller, error) {
	dt, fill := b.DType(), newFiller(b, sp)
	if fill == nil {
		return nil, format.Unsupportedf("reading %s from text", dt)
	}
	if binary, ok := b.(*builder.Bytes); ok && dt.Kind() == dtype.KindBinary {
		fill = func(s []byte) bool {
			value, err := base64.StdEncoding.AppendDecode(nil, s)
			binary.Append(value)
			return err == nil
		}
	}
	keepQuotes := isJSON(dt)
	return func(value []byte) (err error) {
		if value[0] == '"' && !keepQuotes {
			value, err = unquote(value)
		}
		if err == nil && !fill(value) {
			return misfit(value, dt)
		}
		return err
	}, nil
}

// fillFields returns the filler of an object's members, which leaves the row to be ended.
func fillFields(b *builder.Struct, sh *shape) (_ jsonFiller, err error) {
	fields := b.DType().Fields()
	fillers, positions := make([]jsonFiller, len(fields)), make(map[string]int, len(fields))
	for i, f := range fields {
		positions[f.Name] = i
		if fillers[i], err = newJSONFiller(b.Field(i), cmp.Or(sh.byName[f.Name], sh)); err != nil {
			return nil, err
		}
	}
	values := make([][]byte, len(fields))
	return func(object []byte) error {
		clear(values)
		for quoted, value := range members(object) {
			key, err := unquote(quoted)
			i, known := positions[string(key)]
			if err != nil || !known || values[i] != nil {
				return cmp.Or(err, format.Invalidf("the key %.40q comes twice, or is not in %s", key, b.DType()))
			}
			values[i] = value
		}
		for i, value := range values {
			if err := fillers[i](pick(value != nil, value, null)); err != nil {
				return fmt.Errorf("column %q: %w", fields[i].Name, err)
			}
		}
		return nil
	}, nil
}

var null = []byte("null")
