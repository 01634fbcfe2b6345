package encrypted

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
)

const (
	dataKeyLen = 32
	nonceLen   = 12
	tagLen     = 16
)

func newCipher(dataKey []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(dataKey)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// blockParameters returns the nonce of a block and its additional data. No nonce repeats under a data
// key, since that serves one write, in which each segment has a handle of its own.
func blockParameters(at layout.Block) (nonce, additional []byte) {
	both := make([]byte, nonceLen+1, nonceLen+1+len(at.Index))
	binary.LittleEndian.PutUint32(both[4:], at.Segment)
	binary.LittleEndian.PutUint32(both[8:], uint32(at.Number))
	if at.Last {
		both[nonceLen] = 1
	}
	both = append(both, at.Index...)
	return both[:nonceLen], both[nonceLen:]
}

// bindingNonce is that of the tag in the header. Those of blocks start with zeros.
func bindingNonce() []byte { return append([]byte{1}, make([]byte, nonceLen-1)...) }

// binding returns the additional data of the tag in the header. The tag ties the data key, and so
// every block, to the column and to the layouts that say which rows each segment holds.
func binding(context []byte, path []string, dt dtype.DType, t *layout.Tree, handles []uint32) []byte {
	var data []byte
	count := func(n int) { data = binary.LittleEndian.AppendUint64(data, uint64(n)) }
	bytes := func(b []byte) {
		count(len(b))
		data = append(data, b...)
	}
	bytes(context)
	count(len(path))
	for _, name := range path {
		bytes([]byte(name))
	}
	bytes(wire.EncodeDType(dt))
	count(t.Len)
	var describe func(parent *layout.Tree)
	describe = func(parent *layout.Tree) {
		count(len(parent.Children))
		for _, child := range parent.Children {
			bytes([]byte(child.ID))
			count(child.Len)
			bytes(child.Metadata)
			count(len(child.Segments))
			describe(child)
		}
	}
	describe(t)
	for _, handle := range handles {
		count(int(handle))
	}
	return data
}
