package sqlrows_test

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/sqlrows"
	"github.com/vortex/vortex/format/dtype"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
)

// result is a database that answers every query with the same rows.
type result struct {
	driver.Conn
	names, types []string
	rows         [][]driver.Value
	failure      error
}

func (r *result) Connect(context.Context) (driver.Conn, error)    { return r, nil }
func (*result) Driver() driver.Driver                             { return nil }
func (*result) Close() error                                      { return nil }
func (r *result) Columns() []string                               { return r.names }
func (r *result) ColumnTypeDatabaseTypeName(i int) string         { return r.types[i] }
func (*result) ColumnTypePrecisionScale(int) (int64, int64, bool) { return 9, 2, true }

func (r *result) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return r, nil
}

func (r *result) Next(into []driver.Value) error {
	if len(r.rows) == 0 {
		return cmp.Or(r.failure, io.EOF)
	}
	copy(into, r.rows[0])
	r.rows = r.rows[1:]
	return nil
}

func save(t *testing.T, r *result, o sqlrows.Options) (string, error) {
	db, path := sql.OpenDB(r), filepath.Join(t.TempDir(), "rows.vortex")
	defer func() { require.NoError(t, db.Close()) }()
	return path, sqlrows.Save(t.Context(), path, Must(db.QueryContext(t.Context(), "SELECT")), o)
}

func TestAQueryBecomesAFile(t *testing.T) {
	r := &result{names: []string{"id", "name", "price", "at", "ok"}, types: []string{"", "VARCHAR", "DECIMAL", "", ""}}
	r.rows = append(r.rows, []driver.Value{int64(0), nil, nil, nil, nil})
	for i := range 3000 {
		r.rows = append(r.rows, []driver.Value{int64(i), []byte("é"), []byte("19.9"), time.Unix(5, 0), int64(1)})
	}
	path, err := save(t, r, sqlrows.Options{Types: []dtype.Field{{Name: "ok", DType: dtype.Bool().AsNullable()}}})
	require.NoError(t, err)
	f := Open(t, Must(os.ReadFile(path)))
	assert.Equal(t, "struct<id: i64?, name: utf8?, price: decimal(9,2)?, at: timestamp[us, UTC]?, ok: bool?>", f.DType().String())
	assert.Equal(t, []string{
		"{id: 0, name: null, price: null, at: null, ok: null}", `{id: 2999, name: "é", price: 19.90, at: 1970-01-01T00:00:05Z, ok: true}`,
	}, Strings(t, Read(t, f, reader.Take(0, 3000))))
}

func TestAFailedQueryLeavesNoFile(t *testing.T) {
	lost := errors.New("connection lost")
	path, err := save(t, &result{names: []string{"n"}, types: []string{""}, rows: slices.Repeat([][]driver.Value{{1.5}}, 2000), failure: lost}, sqlrows.Options{})
	require.ErrorIs(t, err, lost)
	assert.NoFileExists(t, path)
}
