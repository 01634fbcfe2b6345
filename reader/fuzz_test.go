package reader_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/writer"
)

func FuzzFile(f *testing.F) {
	for _, path := range Must(filepath.Glob("../fixtures/*/*.vortex")) {
		if file := Must(os.ReadFile(path)); len(file) < 16<<10 {
			f.Add(file)
		}
	}
	f.Add(smallFile(f))
	r := rand.New(rand.NewPCG(1, 0))
	for range 30 {
		f.Add(Write(f, RandomTable(f, r, 150), append(randomWriterOptions(r), writer.ZoneRows(64), writer.NoChecksums())...))
	}
	f.Fuzz(func(t *testing.T, file []byte) { require.NoError(t, Abuse(t.Context(), file)) })
}

func FuzzStream(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 0))
	for range 30 {
		var stream bytes.Buffer
		table := RandomTable(f, r, 100)
		require.NoError(f, Must(writer.NewStream(f.Context(), &stream, table.DType())).Write(table))
		f.Add(stream.Bytes())
	}
	f.Fuzz(func(t *testing.T, stream []byte) { require.NoError(t, AbuseStream(t.Context(), stream)) })
}
