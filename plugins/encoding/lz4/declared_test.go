package lz4_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/codec/fb"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/writer"
)

// The format can also declare LZ4 for a whole buffer or segment, which no writer does.
func TestDeclaredLZ4IsNotTakenForRawValues(t *testing.T) {
	const lz4Codec = 1
	plain := testkit.Write(t, array.FromSlice([]int64{1, 2, 3}), writer.NoCompress(), writer.NoChecksums(), writer.Layouts("flat"))
	segment := testkit.Must(container.ReadFooter(plain, int64(len(plain)), container.ReadOptions{Limits: format.Limits{}.WithDefaults()})).Segments[0]

	for name, declare := range map[string]func(file []byte){
		"buffer": func(file []byte) {
			end := int(segment.End()) - 4
			var span fb.BufferSpan
			fb.GetRootAsTrailer(file[end-int(binary.LittleEndian.Uint32(file[end:])):end], 0).Buffers(&span, 0)
			span.MutateCodec(lz4Codec)
		},
		"segment": func(file []byte) {
			place := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(segment.Offset)), uint32(segment.Length))
			var span fb.SegmentSpan
			span.Init(file, flatbuffers.UOffsetT(bytes.LastIndex(file, place)))
			span.MutateCodec(lz4Codec)
		},
	} {
		file := slices.Clone(plain)
		declare(file)
		_, err := testkit.Open(t, file).ReadAll(t.Context())
		require.ErrorIs(t, err, format.ErrUnsupported, name)
		require.ErrorContains(t, err, "with LZ4", name)
	}
}
