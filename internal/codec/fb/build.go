package fb

import (
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Offsets writes a vector of f applied to each item, a table or a string. An empty
// list gives 0, which leaves the field out.
func Offsets[T any](b *flatbuffers.Builder, items []T, f func(T) flatbuffers.UOffsetT) flatbuffers.UOffsetT {
	if len(items) == 0 {
		return 0
	}
	return RequiredOffsets(b, items, f)
}

// RequiredOffsets is [Offsets] for a field that readers need even when it is empty.
func RequiredOffsets[T any](b *flatbuffers.Builder, items []T, f func(T) flatbuffers.UOffsetT) flatbuffers.UOffsetT {
	offsets := make([]flatbuffers.UOffsetT, len(items))
	for i, item := range items {
		offsets[i] = f(item)
	}
	return Vector(b, offsets, offsetSize, offsetSize, b.PrependUOffsetT)
}

// Vector writes items inline, each by prepend, which takes size bytes.
func Vector[T any](b *flatbuffers.Builder, items []T, size, align int, prepend func(T)) flatbuffers.UOffsetT {
	b.StartVector(size, len(items), align)
	for _, item := range slices.Backward(items) {
		prepend(item)
	}
	return b.EndVector(len(items))
}

// Blob writes a vector of bytes. An empty one gives 0, which leaves the field out.
func Blob(b *flatbuffers.Builder, data []byte) flatbuffers.UOffsetT {
	if len(data) == 0 {
		return 0
	}
	return b.CreateByteVector(data)
}
