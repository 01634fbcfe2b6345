package gorows_test

import (
	"bytes"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func write[T any](t *testing.T, rows ...T) (*reader.File, error) {
	t.Helper()
	var file bytes.Buffer
	w, err := writer.NewRows[T](t.Context(), &file)
	if err != nil {
		return nil, err
	}
	_ = w.Write(rows...) // Close repeats the error
	if err := w.Close(); err != nil {
		return nil, err
	}
	return Open(t, file.Bytes()), nil
}

// reread writes rows, and reads them as another type.
func reread[To, From any](t *testing.T, rows ...From) ([]To, error) {
	t.Helper()
	return reader.Collect[To](t.Context(), Must(write(t, rows...)))
}

type (
	UUID    [16]byte
	celsius float32
	address struct {
		City string
		Zip  *int16
	}
	audit struct{ Version uint }
	row   struct {
		audit
		ID       int    `vortex:"id"`
		Name     string `vortex:"name,scheme=fsst"`
		Skipped  string `vortex:"-"`
		Active   bool
		Warmth   celsius
		Blob     []byte
		Home     *address
		Past     []address
		Matrix   [2][]*int8
		Counts   map[string][]int64
		Seen     time.Time
		Born     *time.Time     `vortex:",date"`
		Stops    []time.Time    `vortex:",s,zone="`
		Took     time.Duration  `vortex:",ms"`
		Wakes    time.Duration  `vortex:",time,s"`
		Price    scalar.Decimal `vortex:",decimal(20,2)"`
		Cents    *int32         `vortex:",decimal(9,2)"`
		Key      UUID
		OtherKey *[16]byte `vortex:",uuid"`
		Level    celsiusType
	}
)

func (celsiusType) ExtType() dtype.ExtType {
	return dtype.Opaque("test.celsius", nil, dtype.F64.DType()).Ext()
}

type celsiusType float64

func TestEveryKindOfFieldSurvives(t *testing.T) {
	moment := time.Date(2024, 1, 31, 6, 0, 0, 0, time.UTC)
	full := row{
		audit{3}, -7, "Zoë, whose name is long", "", true, 1.5, []byte{0xff}, &address{"Oslo", new(int16(150))},
		[]address{{City: "Lima"}, {}}, [2][]*int8{{nil, new(int8(0))}, nil}, map[string][]int64{"b": {1}, "a": nil, "c": {}},
		moment.Add(1), new(moment.Truncate(24 * time.Hour)), []time.Time{{}, moment}, -time.Second, 7 * time.Hour,
		scalar.NewDecimal(-5, 2), new(int32(1999)), UUID{1: 2}, &[16]byte{15: 9}, 36.6,
	}
	zero := row{Seen: moment, Price: scalar.NewDecimal(0, 2)}
	empty := zero
	empty.Blob, empty.Past, empty.Counts, empty.Home = []byte{}, []address{}, map[string][]int64{}, &address{}
	var rows []row
	for i := range 9000 {
		rows = append(rows, []row{full, zero, empty}[i*i%7%3])
	}
	f := Must(write(t, rows...))
	assert.Equal(t, "struct<Version: u64, id: i64, name: utf8, Active: bool, Warmth: f32, Blob: binary?, "+
		"Home: struct<City: utf8, Zip: i16?>?, Past: list<struct<City: utf8, Zip: i16?>>?, Matrix: fixed_size_list<list<i8?>?, 2>, "+
		"Counts: map<utf8, list<i64>?>?, Seen: timestamp[ns, UTC], Born: date[days]?, Stops: list<timestamp[s]>?, Took: duration[ms], "+
		"Wakes: time[s], Price: decimal(20,2), Cents: decimal(9,2)?, Key: uuid, OtherKey: uuid?, Level: test.celsius(f64)>", f.DType().String())
	assert.Contains(t, f.ArrayIDs(), format.WireID("vortex.fsst"))
	got := Must(reader.Collect[row](t.Context(), f))
	require.Len(t, got, len(rows))
	for i := range rows {
		require.Equal(t, rows[i], got[i], "row %d", i)
	}
}

func TestAnOldFileReadsIntoANewerStruct(t *testing.T) {
	type old struct {
		ID      int16 `vortex:"id"`
		Ratio   float32
		Dropped []byte
	}
	type newer struct {
		Added string
		Ratio *float64
		ID    uint64
	}
	noise := make([]byte, 1<<20) // a small file is read whole when it is opened
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	f := Must(write(t, old{7, 0.5, noise}))
	var all, some reader.Report
	Must(reader.Collect[old](t.Context(), f, reader.ReportTo(&all)))
	assert.Equal(t, []newer{{"", new(0.5), 7}}, Must(reader.Collect[newer](t.Context(), f, reader.ReportTo(&some))))
	assert.Less(t, some.Bytes, all.Bytes, "only the struct's columns are read")
}

type one[T any] struct{ A T }

func errorOf[T any](_ T, err error) error { return err }

func TestWhatDoesNotFitIsAnError(t *testing.T) {
	type cents struct {
		A scalar.Decimal `vortex:",decimal(4,2)"`
	}
	type millis struct {
		A time.Time `vortex:",ms"`
	}
	type loop struct{ Next *loop }
	type mistagged struct {
		A string `vortex:",ms"`
	}
	type misspelled struct {
		A string `vortex:",omitempty"`
	}
	type entry struct{ Key, Value int8 }
	for want, err := range map[string]error{
		`column "A": 300 does not fit Go type int8`:           errorOf(reread[one[int8]](t, one[int]{300})),
		"-1 does not fit Go type uint64":                      errorOf(reread[one[uint64]](t, one[int]{-1})),
		"does not fit Go type int64":                          errorOf(reread[one[int64]](t, one[uint64]{math.MaxUint64})),
		"0.1 does not fit Go type float32":                    errorOf(reread[one[float32]](t, one[float64]{0.1})),
		"a null does not fit Go type int; *int takes it":      errorOf(reread[one[int]](t, one[*int]{})),
		"cannot read utf8 as Go type int":                     errorOf(reread[one[int]](t, one[string]{})),
		"cannot read test.celsius(f64) as Go type float64":    errorOf(reread[one[float64]](t, one[celsiusType]{})),
		"no field of Go type":                                 errorOf(reread[entry](t, one[int]{})),
		`row 1: column "A": text "\xff\xfe" is not valid UTF`: errorOf(write(t, one[string]{"ok"}, one[string]{"\xff\xfe"})),
		"exceeds the precision":                               errorOf(write(t, cents{scalar.NewDecimal(100, 0)})),
		"cannot hold 0.001 exactly":                           errorOf(write(t, cents{scalar.NewDecimal(1, 3)})),
		"a tag sets the unit":                                 errorOf(write(t, millis{time.Unix(0, 1)})),
		"needs a tag":                                         errorOf(write(t, one[scalar.Decimal]{})),
		"contains itself":                                     errorOf(write(t, loop{})),
		"has no dtype":                                        errorOf(write(t, one[any]{})),
		"its values would be lost":                            errorOf(write(t, one[*big.Int]{})),
		"do not suit Go type string":                          errorOf(write(t, mistagged{})),
		`unknown tag option "omitempty"`:                      errorOf(write(t, misspelled{})),
	} {
		assert.ErrorIs(t, err, format.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestStorageIsReadOnlyWhenAskedFor(t *testing.T) {
	type raw struct {
		A *float64 `vortex:",storage"`
	}
	assert.Equal(t, []raw{{new(1.5)}}, Must(reread[raw](t, one[celsiusType]{1.5})))
}

func TestColumnsGoInAndOutAsSlices(t *testing.T) {
	names := []*string{new("a"), nil, new("")}
	table := Must(array.Table(
		array.Child{Name: "n", Array: array.FromSlice([]int32{1, 2, 3})}, array.Child{Name: "name", Array: Must(writer.Column(t.Context(), names))}))
	f := Open(t, Write(t, table))
	assert.Equal(t, names, Must(reader.Column[*string](t.Context(), f, "name")))
	assert.Equal(t, []int{3, 1}, Must(reader.Column[int](t.Context(), f, "n", reader.Take(2, 0))))
}

func TestKeptValuesAreNeverOverwritten(t *testing.T) {
	rows := make([]one[[]byte], 20_000)
	for i := range rows {
		rows[i].A = big.NewInt(int64(i+1)).Append([]byte("a value too long for a view "), 10)
	}
	f := Must(write(t, rows...))
	var kept []one[[]byte]
	for range 2 {
		for r, err := range reader.Each[one[[]byte]](t.Context(), f, reader.BatchRows(1000)) {
			require.NoError(t, err)
			kept = append(kept, r)
			_ = append(r.A, "must not reach the next row"...)
		}
	}
	assert.Equal(t, rows, kept[:len(rows)])
}

func TestEqualMapsGiveEqualBytes(t *testing.T) {
	m := map[int]bool{}
	for i := range 50 {
		m[i*37%101] = i%2 == 0
	}
	save := func() []byte {
		var file bytes.Buffer
		w := Must(writer.NewRows[one[map[int]bool]](t.Context(), io.Writer(&file)))
		require.NoError(t, w.Write(one[map[int]bool]{m}))
		require.NoError(t, w.Close())
		return file.Bytes()
	}
	first := save()
	assert.Equal(t, first, save())
}

func TestRepairedKeysStayApart(t *testing.T) {
	var file bytes.Buffer
	w := Must(writer.NewRows[one[map[string]int]](t.Context(), &file, writer.ReplaceInvalidUTF8()))
	require.NoError(t, w.Write(one[map[string]int]{map[string]int{"a\uFFFD": 1, "a\xfe": 2, "a\xff": 3, "b\xff": 4}}))
	require.NoError(t, w.Close())
	want := map[string]int{"a\uFFFD": 1, "a\uFFFD1": 2, "a\uFFFD2": 3, "b\uFFFD": 4}
	assert.Equal(t, []one[map[string]int]{{want}}, Must(reader.Collect[one[map[string]int]](t.Context(), Open(t, file.Bytes()))))
}
