package writer_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/bridge/typename"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func saved[T any](t *testing.T, rows []T, opts ...writer.Option) *reader.File {
	var file bytes.Buffer
	w := Must(writer.NewRows[T](t.Context(), &file, opts...))
	require.NoError(t, w.Write(rows...))
	require.NoError(t, w.Close())
	return Open(t, file.Bytes())
}

type entry struct {
	N     *int
	OK    bool
	Tags  []string
	Attrs map[string]string
	At    time.Time `vortex:",ms"`
	Text  string
}

func TestBadRowsAreHandedOver(t *testing.T) {
	var rows, good, bad, handed []entry
	for i := range 3000 {
		e := entry{nil, i%2 == 0, []string{"a", fmt.Sprint(i)}, map[string]string{"k": "v"}, time.UnixMilli(int64(i)).UTC(), "fine"}
		switch i % 401 {
		case 0:
			e.Text = "\xff"
		case 1:
			e.Tags[1], e.N = "\xfe", new(1)
		case 2:
			e.At = e.At.Add(1)
		case 3:
			e.N = new(i)
		}
		if rows = append(rows, e); i%401 < 3 {
			bad = append(bad, e)
		} else {
			good = append(good, e)
		}
	}
	f := saved(t, rows, writer.ZoneRows(1000), writer.BadRows(func(row any, err error) error {
		handed = append(handed, row.(entry))
		assert.ErrorContains(t, err, fmt.Sprint("row ", row.(entry).At.UnixMilli(), ": column"))
		return nil
	}))
	assert.Equal(t, bad, handed)
	assert.Equal(t, good, Must(reader.Collect[entry](t.Context(), f)))
}

func TestValuesCanBeMended(t *testing.T) {
	rows := []entry{{Text: "a\xffb", Attrs: map[string]string{"\xff": "v"}, At: time.Unix(-1, 1_999_999)}, {}}
	f := saved(t, rows, writer.ReplaceInvalidUTF8(), writer.TruncateTimes(), writer.ZeroTimeAsNull())
	assert.EqualValues(t, 1, Must(f.NullCount(t.Context(), "At")))
	want := []entry{{Text: "a\uFFFDb", Attrs: map[string]string{"\uFFFD": "v"}, At: time.Unix(-1, 1_000_000).UTC()}, {}}
	assert.Equal(t, want, Must(reader.Collect[entry](t.Context(), f, reader.NullAsZero())))
}

func TestSQLNullTypes(t *testing.T) {
	type row struct {
		Name sql.NullString
		At   sql.NullTime `vortex:",s"`
		N    sql.Null[int16]
	}
	rows := []row{{sql.NullString{Valid: true}, sql.NullTime{Time: time.Unix(5, 0).UTC(), Valid: true}, sql.Null[int16]{V: 3, Valid: true}}, {}}
	f := saved(t, rows)
	assert.Equal(t, "struct<Name: utf8?, At: timestamp[s, UTC]?, N: i16?>", f.DType().String())
	assert.Equal(t, rows, Must(reader.Collect[row](t.Context(), f)))

	type asStruct struct {
		String string
		Valid  bool
	}
	old := saved(t, []struct{ Name asStruct }{{asStruct{"a", true}}, {}})
	assert.Equal(t, []row{{Name: sql.NullString{String: "a", Valid: true}}, {}}, Must(reader.Collect[row](t.Context(), old)))
}

func TestRowsOfAny(t *testing.T) {
	dt := dtype.Struct(Must(typename.ParseFields("n: i16, price: decimal(9,2)?, at: timestamp[s, UTC]?, id: uuid?, s: struct<tags: list<f32?>>?", nil))...)
	var refused []string
	f := saved(t, []map[string]any{
		{"n": 2.0, "price": json.Number("1.5"), "at": "1970-01-01T00:00:05Z", "id": [16]byte{1}, "s": map[string]any{"tags": []any{1, nil}}},
		{"n": uint8(3)}, {"n": 1.5}, {"n": 1, "pirce": 1}, {}, {"n": "1"},
	}, writer.Schema(dt), writer.BadRows(func(_ any, err error) error { refused = append(refused, err.Error()); return nil }))
	assert.Equal(t, []map[string]any{
		{"n": int16(2), "price": scalar.NewDecimal(150, 2), "at": time.Unix(5, 0).UTC(), "id": [16]byte{1}, "s": map[string]any{"tags": []any{float32(1), nil}}},
		{"n": int16(3), "price": nil, "at": nil, "id": nil, "s": nil},
	}, Must(reader.Collect[map[string]any](t.Context(), f)))
	require.Len(t, refused, 4)
	assert.Contains(t, refused[1], `did you mean "price"`)

	_, err := writer.NewRows[map[string]any](t.Context(), io.Discard)
	assert.ErrorContains(t, err, "writer.Schema")
}

func TestEveryTypeSurvivesRowsOfAny(t *testing.T) {
	Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		dt := dtype.Struct(dtype.Field{Name: "v", DType: RandomDType(r, 2)})
		f := Open(t, Write(t, FromScalars(t, dt, RandomValues(r, dt, 20))))
		rows, err := reader.Collect[map[string]any](t.Context(), f)
		if errors.Is(err, format.ErrInvalid) {
			t.Skip("Go has no value for it: ", err)
		}
		again := Must(reader.Collect[map[string]any](t.Context(), saved(t, rows, writer.Schema(dt))))
		require.Equal(t, fmt.Sprint(rows), fmt.Sprint(again))
	})
}

// address is an extension type for a Go type that another package owns.
type address struct{}

func (address) ID() format.ExtID     { return "test.address" }
func (address) Metadata() []byte     { return nil }
func (address) Storage() dtype.DType { return dtype.Binary() }
func (address) Validate() error      { return nil }
func (address) Claims() dtype.Claims { return dtype.Equality }
func (address) String() string       { return "address" }

func (address) ToGo(storage scalar.Scalar) (any, error) {
	a, _ := netip.AddrFromSlice([]byte(storage.Text()))
	return a, nil
}

func (address) FromGo(v any) (scalar.Scalar, error) {
	if a, ok := v.(netip.Addr); ok {
		return scalar.Binary(a.AsSlice()), nil
	}
	return scalar.Scalar{}, errors.New("not an address")
}

func TestAGoTypeOfAnotherPackage(t *testing.T) {
	r := plugins.Default()
	require.NoError(t, r.Register(registry.Plugin{Name: "address", ExtTypes: []registry.ExtType{
		{ID: "test.address", Read: func([]byte, dtype.DType) (dtype.ExtType, error) { return address{}, nil }},
	}}))
	type hop struct {
		From netip.Addr    `vortex:",type=address"`
		Via  []*netip.Addr `vortex:",type=address"`
	}
	a, b := netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("::1")
	rows, path := []hop{{a, []*netip.Addr{&b, nil}}, {b, nil}}, filepath.Join(t.TempDir(), "hops.vortex")
	require.NoError(t, writer.Save(t.Context(), path, rows, writer.Registry(r)))
	opening := reader.Opening(reader.Registry(r))
	assert.Equal(t, rows, Must(reader.Load[hop](t.Context(), filepath.Dir(path), opening)))
	got := Must(reader.Load[struct{ From netip.Addr }](t.Context(), path, opening, reader.Where(expr.Col("From").Eq(b))))
	assert.Equal(t, []struct{ From netip.Addr }{{b}}, got)
}
