// Package property_test holds one rule over random tables and options: a write either fails, or
// gives a file that reads rightly and that inspect describes truly.
//
// If VORTEX_RANDOM_FILES names a folder, each file is left there with its values as Arrow and what
// inspect says of it, for Rust Vortex to read: see compat/reference/random_tables.py.
package property_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/compat/inspect"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/internal/test/stages"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/internal/values/overwrite"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// known also writes the layouts that are in no edition.
var known = Must(registry.New(append(plugins.Default().Plugins(), stages.Unfrozen())...))

func randomTable(t *testing.T, r *rand.Rand) *array.Struct {
	rows := OneOf(r, 0, 1, 100, 1000, 8192, 8193, 20_000)
	if r.IntN(25) == 0 {
		rows = OneOf(r, 140_000, 300_000)
	}
	columns := make([]array.Child, 1+r.IntN(4))
	for i := range columns {
		dt := RandomDType(r, 2)
		switch r.IntN(10) {
		case 0:
			dt = Must(temporal.Timestamp(temporal.Microseconds, OneOf(r, "UTC", "+05:30", "Europe/Oslo", "Z", "Local", "America/New_Yrok")))
		case 1:
			dt = OneOf(r, uuid.DType(), Must(temporal.Date(temporal.Days)), Must(temporal.Duration(temporal.Seconds))).WithNullable(r.IntN(2) == 0)
		case 2:
			dt = dtype.List(dtype.Struct(dtype.Field{Name: "x", DType: dt}, dtype.Field{Name: OneOf(r, "x", ""), DType: dtype.UTF8()}))
		}
		name := OneOf(r, fmt.Sprint("c", i), fmt.Sprint("c", i), "score", "score", "", "t.a", `a "b"`, "名前 ", "select")
		columns[i] = array.Child{Name: name, Array: RandomColumn(t, r, dt, rows)}
	}
	return Must(array.Table(columns...))
}

func randomOptions(r *rand.Rand, table *array.Struct) []writer.Option {
	stack := slices.DeleteFunc(writer.DefaultLayouts(), func(stage string) bool { return stage != "flat" && r.IntN(4) == 0 })
	if r.IntN(6) == 0 {
		r.Shuffle(len(stack)-1, func(i, j int) { stack[i], stack[j] = stack[j], stack[i] })
	}
	if r.IntN(4) == 0 {
		stack = slices.Insert(stack, r.IntN(len(stack)), OneOf(r, "list", "list", "indexed"))
	}
	column := OneOf(r, table.DType().Fields()...).Name
	options := []writer.Option{writer.Registry(known), writer.Editions("unfrozen"), writer.Layouts(stack...), writer.ZoneRows(OneOf(r, 0, 0, 100, 1000, 5000))}
	for _, option := range []writer.Option{
		OneOf(r, writer.Compact(), writer.NoCompress()),
		writer.Editions(OneOf(r, "core2025.05.0", "core2025.10.0", "core2026.08.0")),
		writer.ChunkBytes(OneOf(r, 1, 50_000)),
		writer.BufferBytes(1 << 20),
		writer.NoChecksums(),
		writer.Concurrency(1),
		writer.Index(column, "bloom"),
	} {
		if r.IntN(4) == 0 {
			options = append(options, option)
		}
	}
	return options
}

// write gives the rows in pieces of any size, and overwrites each once it is written.
func write(t *testing.T, r *rand.Rand, table *array.Struct, options []writer.Option) ([]byte, error) {
	var file bytes.Buffer
	w, err := writer.New(t.Context(), &file, table.DType(), options...)
	if err != nil {
		return nil, err
	}
	for start := 0; start < table.Len(); {
		end := min(table.Len(), start+OneOf(r, 7, 8192, 8192, 1+table.Len()/3))
		piece := array.Select(table, array.Range(start, end))
		if r.IntN(3) == 0 {
			_ = w.Write(piece) // its lists are views in any order
		} else {
			_ = overwrite.After(Exec(t), piece, w.Write)
		}
		start = end
	}
	err = w.Close()
	return file.Bytes(), err
}

func TestAWriteFailsOrGivesAFileThatReadsRightly(t *testing.T) {
	written := 0
	Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		table := randomTable(t, r)
		file, err := write(t, r, table, randomOptions(r, table))
		if err != nil {
			require.True(t, errors.Is(err, format.ErrEdition) || errors.Is(err, format.ErrInvalid), err)
			return
		}
		written++
		f := Open(t, file, reader.Registry(known))
		RequireSame(t, table, Read(t, f))
		assert.Empty(t, slices.Collect(f.Verify(t.Context())))
		checkParts(t, r, f, table)
		summary := checkSummary(t, f, table)
		if folder := os.Getenv("VORTEX_RANDOM_FILES"); folder != "" {
			leave(t, filepath.Join(folder, filepath.Base(t.Name())), file, table, summary)
		}
	})
	assert.Positive(t, written)
}

func checkParts(t *testing.T, r *rand.Rand, f *reader.File, table *array.Struct) {
	if table.Len() == 0 {
		return
	}
	row := r.IntN(table.Len())
	RequireSame(t, array.Select(table, array.Range(row, row+1)), Read(t, f, reader.Take(int64(row))))
	for i, field := range table.DType().Fields() {
		if _, err := table.DType().FieldIndex(field.Name); err != nil || !field.DType.Equatable() {
			continue
		}
		value := Scalars(t, array.Select(table.Fields()[i], array.Range(row, row+1)))[0]
		filter := reader.Where(expr.Col(field.Name).Eq(value))
		count := Must(f.Count(t.Context(), filter))
		assert.Equal(t, Must(f.Count(t.Context(), filter, reader.NoPruning())), count)
		assert.Equal(t, value.IsNull(), count == 0)
	}
}

func checkSummary(t *testing.T, f *reader.File, table *array.Struct) *inspect.Summary {
	s, err := inspect.Summarize(t.Context(), f)
	require.NoError(t, err)
	assert.Equal(t, []int64{int64(table.Len()), f.Size()}, []int64{s.Rows, s.Bytes})
	assert.Equal(t, table.DType().String(), s.DType)
	assert.ElementsMatch(t, f.ArrayIDs(), s.WireIDs)
	total := s.OtherBytes
	for _, column := range s.Columns {
		total += column.Bytes
	}
	assert.Equal(t, f.Size(), total)
	target := Must(known.Target(append(s.OtherEditions, s.Edition)...))
	for _, id := range s.WireIDs {
		require.NoError(t, registry.Require(target, id))
	}
	return s
}

// leave stores a file, its summary, and its values under the names and types that other readers see.
func leave(t *testing.T, stem string, file []byte, table *array.Struct, summary *inspect.Summary) {
	seen := retype.DistinctNames(Open(t, file).Layout().DType)
	values := Must(retype.To(Exec(t), plugins.Default(), table, seen))
	var arrow bytes.Buffer
	contents := &registry.Contents{DType: seen, Batches: func(yield func(array.Array, error) bool) { yield(values, nil) }}
	require.NoError(t, convert.FromContents(contents, convert.Options{}).Write(t.Context(), &arrow, convert.Arrow))
	for suffix, data := range map[string][]byte{".vortex": file, ".arrow": arrow.Bytes(), ".json": Must(json.Marshal(summary))} {
		require.NoError(t, os.WriteFile(stem+suffix, data, 0o600))
	}
}
