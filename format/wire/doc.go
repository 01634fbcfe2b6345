// Package wire is the stored form of arrays, scalars and dtypes.
//
// An array is stored as a tree of nodes. Each has a wire ID, a few bytes of
// metadata, buffers and children; its dtype and length come from its parent. A
// read plugin turns a [Node] into an array, and a write plugin turns an array
// into [Parts]. Metadata is by convention a protobuf message: see [Fields] and
// [Message].
//
// One tree makes one segment of a file, or one message of a stream:
//
//	padding, buffer | padding, buffer | ... | padding | trailer | trailer length u32
//
// The trailer is a flatbuffer that holds the nodes. The schemas are in schema/.
package wire
