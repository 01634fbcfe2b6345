// Package words is a whole index in one file, with the function that it serves: has_word(text, 'word').
//
//	example.words
//	  for each of 16,384 buckets of words: a bit for each zone that has one of them, padded to whole bytes
package words

import (
	"bytes"
	"hash/crc32"
	"iter"
	"unicode"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

const (
	id      = "example.words"
	buckets = 1 << 14
)

// Plugin returns the function has_word and the index "words".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:         "words",
		Functions:    []expr.Function{{Name: "has_word", Bind: bind}},
		IndexWriters: []registry.IndexWriter{{Name: "words", ID: id, New: newBuilder}},
		IndexReaders: []registry.IndexReader{{ID: id, Probe: probe}},
	}
}

func wordsOf(text []byte) iter.Seq[[]byte] {
	return bytes.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

func bucketOf(word []byte) int { return int(crc32.ChecksumIEEE(word) % buckets) }

func bind(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 2 || args[0].DType.Kind() != dtype.KindUTF8 || args[1].DType.Kind() != dtype.KindUTF8 || !args[1].Constant {
		return expr.Kernel{}, format.Invalidf("it takes text, and a word in single quotes")
	}
	return expr.Kernel{Result: dtype.Bool(), Eval: func(x *array.Exec, columns []array.Array) (array.Array, error) {
		texts, err := array.As[*array.Bytes](x, columns[0], array.All(columns[0]))
		if err != nil {
			return nil, err
		}
		found := make([]bool, texts.Len())
		for row := range found {
			for word := range wordsOf(texts.At(row)) {
				found[row] = found[row] || string(word) == args[1].Value.Text()
			}
		}
		return array.NewBool(dtype.Bool(), array.PackBools(found), array.Validity{})
	}}, nil
}

type builder struct{ zones [][buckets]bool }

func newBuilder(dt dtype.DType) (index.Builder, error) {
	if dt.Kind() != dtype.KindUTF8 {
		return nil, format.Invalidf("an index of words needs text, not %s", dt)
	}
	return new(builder), nil
}

func (b *builder) Add(_ *array.Exec, zone int, a array.Array) error {
	if zone == len(b.zones) {
		b.zones = append(b.zones, [buckets]bool{})
	}
	texts := a.(*array.Bytes)
	for row := range texts.Validity().Rows(texts.Len()).All() {
		for word := range wordsOf(texts.At(row)) {
			b.zones[zone][bucketOf(word)] = true
		}
	}
	return nil
}

func (b *builder) Finish(*array.Exec) (data []byte, _ error) {
	has := make([]bool, len(b.zones))
	for bucket := range buckets {
		for zone := range b.zones {
			has[zone] = b.zones[zone][bucket]
		}
		data = append(data, array.PackBools(has).Bytes()...)
	}
	return data, nil
}

func probe(_ *array.Exec, part *index.Part, c *expr.Condition, rows array.Rows) (array.Rows, error) {
	name, args, _ := c.Function()
	if name != "has_word" {
		return rows, nil
	}
	width, bucket := (part.Zones()+7)/8, bucketOf([]byte(args[0].Text()))
	bits, err := part.Read(bucket*width, (bucket+1)*width)
	if err != nil {
		return rows, err
	}
	return layout.KeepZones(rows, part.ZoneRows, array.BitmapOf(bits, part.Zones()).Get), nil
}
