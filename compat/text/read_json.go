package text

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// jsonFile is JSON Lines or, if it is multiline, objects in an array or one after another.
type jsonFile struct {
	textFile
	multiline bool
}

func (*jsonFile) start() *findings { return &findings{columns: new(shape)} }

func (f *jsonFile) chunks(ctx context.Context, known *settled) iter.Seq2[chunk, error] {
	// Keys that are missing take memory though they take no bytes.
	const mostCells, shortest = 2 << 20, 4 << 10
	size := chunkBytes
	if known != nil && known.cellsPerByte*chunkBytes > mostCells {
		size = max(int(mostCells/known.cellsPerByte), shortest)
	}
	if f.multiline {
		return f.textFile.chunks(ctx, size, new(objectCutter).cut)
	}
	return f.textFile.chunks(ctx, size, func(data []byte, atEOF bool) (int, error) {
		return pick(atEOF, len(data), afterLastLine(data)), nil
	})
}

func (f *jsonFile) parse(c chunk, found *findings, rows *builder.Struct, known *settled) (err error) {
	if err := f.check(c); err != nil {
		return err
	}
	found.bytes += len(c.data)
	var fillers jsonFillers
	var fields *objectFiller
	if rows != nil {
		if fields, err = fillers.object(rows, known.columns); err != nil {
			return err
		}
	}
	t, state := &tokens{multiline: f.multiline, data: c.data}, survey{line: c.line}
	for at := f.skipBetween(c.data, 0, &state.line); at < len(c.data); at = f.skipBetween(c.data, at, &state.line) {
		start := at
		at, err = f.parseRow(t, c.data, at)
		if err == nil && found.columns != nil {
			err = found.columns.seeObject(t, 0, 0, &state)
		}
		if err == nil && rows != nil {
			err = fields.take(t, 0)
		}
		if f.multiline {
			state.line += bytes.Count(c.data[start:at], []byte{'\n'})
		}
		if err != nil {
			return atLine(state.line, err)
		}
	}
	return fillers.finish()
}

// skipBetween passes over what lies between two rows, which the cutter has checked if it is more than space.
func (f *jsonFile) skipBetween(data []byte, at int, line *int) int {
	for at < len(data) {
		switch c := data[at]; {
		case c == '\n' || c == '\r':
			at += lineEnd(data[at:])
			*line++
		case c == ' ' || c == '\t' || f.multiline && (c == '[' || c == ',' || c == ']'):
			at++
		default:
			return at
		}
	}
	return at
}

// parseRow takes apart an object, or a null, which is one with no keys.
func (f *jsonFile) parseRow(t *tokens, data []byte, at int) (end int, err error) {
	end, err = t.parse(data, at)
	if !f.multiline && (data[at] != '{' && (err != nil || t.list[0].kind != 0) || err != nil && end == at+1) {
		row := data[at:min(len(data), at+80)]
		row, _, _ = bytes.Cut(row, []byte{'\n'})
		return end, cmp.Or(checkIsText(row),
			format.Invalidf("%.20q is no whole object, and JSON Lines has one on each line; the format json takes arrays and line breaks", row))
	}
	if after, c := t.skip(end); err == nil && !f.multiline && after < len(data) && c != '\n' && c != '\r' {
		return end, format.Invalidf("not JSON at byte %d: more follows the object on its line", after-at+1)
	}
	return end, err
}

func (f *jsonFile) settle(_ *findings, columns *shape, s *settler) (dtype.DType, error) {
	if columns.objects == 0 && len(columns.fields) == 0 {
		for _, given := range s.options.Schema {
			columns.addField(given.Name)
		}
	}
	if len(columns.fields) == 0 {
		return dtype.DType{}, format.Invalidf("it is empty, or its objects are; ReadOptions.Schema can give it columns")
	}
	// Keys that hardly ever repeat are data, and as columns they would cost the square of the file.
	const fewCells, sparsest = 1 << 23, 1000
	if cells, present := columns.countCells(); cells > fewCells && cells > sparsest*present {
		return dtype.DType{}, format.Limitf("the keys seldom repeat: as columns they make %d cells, of which fewer than 1 in %d has a value", cells, sparsest)
	}
	s.learn(columns)
	dt, err := columns.inferFields("", s.given, s)
	columns.walk(func(sh *shape) { s.spellings = append(s.spellings, sh.spelling) })
	return dt, err
}

// objectCutter finds the rows of JSON that is objects one after another, or arrays of them.
type objectCutter struct {
	inArray bool
	// last is the last of "[", "," and "}" that was seen between the rows.
	last byte
}

func (oc *objectCutter) cut(data []byte, atEOF bool) (int, error) {
	for at := 0; at < len(data); {
		c, size := data[at], 1
		switch {
		case c == ' ' || c == '\t' || c == '\n':
		case c == '\r':
			if at+1 == len(data) && !atEOF {
				return at, nil
			}
		case c == '[' && !oc.inArray:
			oc.inArray, oc.last = true, c
		case c == ',' && oc.inArray && oc.last == '}':
			oc.last = c
		case c == ']' && oc.inArray && oc.last == ',':
			return at, format.Invalidf("a comma follows the last object of the array, which JSON does not allow")
		case c == ']' && oc.inArray:
			oc.inArray = false
		case (c == '{' || c == 'n') && (!oc.inArray || oc.last != '}'):
			if size = len("null"); c == '{' {
				size = objectSize(data[at:])
			}
			if at+size > len(data) {
				return pick(atEOF, len(data), at), nil // parsing tells what is wrong with the last row
			}
			oc.last = '}'
		default:
			found := data[at:min(len(data), at+80)]
			return at, cmp.Or(checkIsText(found), format.Invalidf("%.20q is unexpected: the rows are objects, in an array or one after another", found))
		}
		at += size
	}
	if atEOF && oc.inArray {
		return len(data), format.Invalidf("the array is never closed; the file may be cut short")
	}
	return len(data), nil
}

// objectSize returns the length of the object that data starts with, or more than that of data if it goes on.
func objectSize(data []byte) int {
	depth := 0
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			end, _, ok := stringEnd(data, at+1)
			if !ok { // at the end, an escape may only be cut short
				return pick(end+len(`\u0000`) >= len(data), len(data)+1, end+1)
			}
			at = end - 1
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(data) + 1
}
