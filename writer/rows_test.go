package writer_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

type reading struct {
	Station string
	Level   *float64
	Samples []int16
}

func readings() []reading {
	rows := make([]reading, 3000)
	for i := range rows {
		rows[i] = reading{Station: fmt.Sprint("é", i*i%701), Samples: make([]int16, i*i%5*(i%97))}
		if i%3 == 0 {
			rows[i].Level = new(float64(i))
		}
	}
	return rows
}

func writeReadings(t *testing.T, out io.Writer, rows []reading, atOnce int) error {
	w := Must(writer.NewRows[reading](t.Context(), out, writer.ZoneRows(100), writer.Concurrency(2), writer.BufferBytes(1<<16)))
	for part := range slices.Chunk(rows, atOnce) {
		_ = w.Write(part...) // Close repeats the error
	}
	return w.Close()
}

// Many rows in one call are gathered on another goroutine.
func TestRowsGiveOneFileHoweverManyComeAtOnce(t *testing.T) {
	rows := readings()
	var singly, together bytes.Buffer
	require.NoError(t, writeReadings(t, &singly, rows, 1))
	require.NoError(t, writeReadings(t, &together, rows, len(rows)))
	assert.Equal(t, singly.Bytes(), together.Bytes())
	assert.Equal(t, rows, Must(reader.Collect[reading](t.Context(), Open(t, together.Bytes()))))
}

func TestManyRowsReportTheFirstFailureOfEitherSide(t *testing.T) {
	rows, full := readings(), errors.New("disk full")
	assert.ErrorIs(t, writeReadings(t, writerFunc(func([]byte) (int, error) { return 0, full }), rows, len(rows)), full)

	rows[2500].Station = "\xff"
	err := writeReadings(t, io.Discard, rows, len(rows))
	assert.ErrorIs(t, err, format.ErrInvalid)
	assert.ErrorContains(t, err, `row 2500: column "Station"`)
}
