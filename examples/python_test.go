package examples_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/remote"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func started(t *testing.T, path string) *registry.Registry {
	program, err := remote.Start(t.Context(), path, remote.Restarts(0))
	require.NoError(t, err)
	t.Cleanup(program.Close)
	return with(program.Plugin())
}

// awkward returns floats of any bits, among zeros, infinities, NaNs with payloads and, if dt allows, nulls.
func awkward(t *testing.T, dt dtype.DType) array.Array {
	r, values := rand.New(rand.NewPCG(3, 4)), make([]scalar.Scalar, 20_000)
	infinity, sign := scalar.Float(dt, math.Inf(1)).Bits(), uint64(1)<<(8*dt.Width()-1)
	for i := range values {
		values[i] = scalar.FromBits(dt, testkit.OneOf(r, 0, sign, 1, infinity, infinity+1, infinity|r.Uint64(), r.Uint64()))
		if dt.Nullable() && r.IntN(7) == 0 {
			values[i] = scalar.Null(dt)
		}
	}
	return testkit.FromScalars(t, dt, values)
}

func TestPythonAndGoReadEachOther(t *testing.T) {
	path := os.Getenv("VORTEX_PYTHON_PLUGIN")
	if path == "" {
		t.Skip("run by make compat-plugins")
	}
	inGo, inPython := started(t, pluginPath), started(t, path)
	encode := func(a array.Array, r *registry.Registry) []byte {
		file, err := write(a, writer.Registry(r), writer.Editions("xor"), writer.Scheme("level", "example.xor"),
			writer.ChunkBytes(64<<20), writer.BufferBytes(512<<20))
		require.NoError(t, err)
		require.Equal(t, "example.xor", storedAs(file, inGo)[0])
		return file
	}
	decode := func(file []byte, r *registry.Registry) array.Array {
		rows := testkit.Read(t, open(file, r))
		return must(array.As[*array.Struct](testkit.Exec(t), rows, array.All(rows))).Fields()[0]
	}
	for _, dt := range []dtype.DType{dtype.F32.DType(), dtype.F64.DType(), dtype.F32.DType().AsNullable(), dtype.F64.DType().AsNullable()} {
		a := awkward(t, dt)
		byGo, byPython := encode(a, inGo), encode(a, inPython)
		testkit.RequireSame(t, a, decode(byGo, inPython))
		testkit.RequireSame(t, a, decode(byPython, inGo))
		require.True(t, bytes.Equal(byGo, byPython), "the files of %s differ", dt)
	}

	// Writing reads the chunk back, so this passes 64 MiB each way.
	large := make([]float64, 8<<20)
	for i := range large {
		large[i] = math.Sqrt(float64(i))
	}
	require.True(t, bytes.Equal(encode(array.FromSlice(large), inGo), encode(array.FromSlice(large), inPython)))
}
