package parquet

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/vortex/vortex/format"
)

// checkedFile checks the checksums of pages, which arrow-go passes over, as their bytes go by.
type checkedFile struct {
	*io.SectionReader
	mu sync.Mutex
	// chunks has the column chunks that are being read, by the position of their next byte.
	chunks map[int64]*checkedChunk
}

// expect starts checking a column chunk, which is about to be read from its start.
func (f *checkedFile) expect(column *metadata.ColumnChunkMetaData) {
	start := column.DataPageOffset()
	if column.HasDictionaryPage() && column.DictionaryPageOffset() > 0 {
		start = min(start, column.DictionaryPageOffset())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.chunks == nil {
		f.chunks = map[int64]*checkedChunk{}
	}
	f.chunks[start] = &checkedChunk{left: column.TotalCompressedSize()}
}

func (f *checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.SectionReader.ReadAt(p, offset)
	f.mu.Lock()
	defer f.mu.Unlock()
	c, ok := f.chunks[offset]
	if !ok {
		return n, err
	}
	delete(f.chunks, offset)
	if damage := c.see(p[:min(int64(n), max(c.left, 0))]); damage != nil {
		return 0, damage
	}
	if c.left -= int64(n); c.left > 0 && !c.unchecked {
		f.chunks[offset+int64(n)] = c
	}
	return n, err
}

type checkedChunk struct {
	left int64
	// header has the bytes so far of a header, and body counts those that its page has yet to bring.
	header    []byte
	body      int
	sum, want uint32
	// unchecked says that the pages have no checksums.
	unchecked bool
}

func (c *checkedChunk) see(data []byte) error {
	for len(data) > 0 && !c.unchecked {
		if c.body == 0 {
			if data = c.seeHeader(data); c.body == 0 {
				continue
			}
		}
		n := min(c.body, len(data))
		c.sum = crc32.Update(c.sum, crc32.IEEETable, data[:n])
		if c.body, data = c.body-n, data[n:]; c.body == 0 && c.sum != c.want {
			return fmt.Errorf("%w in a page", format.ErrChecksum)
		}
	}
	return nil
}

// seeHeader returns what follows the header, or nothing if that is not yet whole.
func (c *checkedChunk) seeHeader(data []byte) (rest []byte) {
	const longest = 16 << 20
	if len(c.header) > 0 {
		data = append(c.header, data...)
	}
	unread := bytes.NewBuffer(data)
	size, sum, err := readPageHeader(compactProtocol(unread))
	if err != nil {
		c.header, c.unchecked = bytes.Clone(data), len(data) > longest
		return nil
	}
	if c.header, c.unchecked = nil, sum == nil || size < 0; !c.unchecked {
		c.body, c.sum, c.want = int(size), 0, uint32(*sum)
	}
	return unread.Bytes()
}

// readPageHeader returns the stored size of a page, and its checksum if it has one.
func readPageHeader(p thrift.TProtocol) (size int32, sum *int32, err error) {
	const sizeField, checksumField = 3, 4
	ctx := context.Background()
	_, err = p.ReadStructBegin(ctx)
	for err == nil {
		var kind thrift.TType
		var field int16
		switch _, kind, field, err = p.ReadFieldBegin(ctx); {
		case err != nil || kind == thrift.STOP:
			return size, sum, err
		case field == sizeField && kind == thrift.I32:
			size, err = p.ReadI32(ctx)
		case field == checksumField && kind == thrift.I32:
			sum = new(int32)
			*sum, err = p.ReadI32(ctx)
		default:
			err = p.Skip(ctx, kind)
		}
	}
	return 0, nil, err
}
