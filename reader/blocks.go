package reader

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/pool"
)

// stored is a segment as the file holds it.
type stored struct {
	container.Span
	container.Transforms
}

// divisible reports whether a part of a segment can be verified without the rest, and is worth reading so.
func (f *File) divisible(span container.Span) bool {
	return container.BlockSumsLen(span.Length) > 0 && (!f.HasChecksums() || f.footer.parsed.BlockSums) && span.Codec == ""
}

// blockReader reads runs of a segment's blocks. It serves one goroutine at a time.
type blockReader struct {
	stored
	file  *File
	usage *usage
	// plainLen and plainBlock are the lengths of the segment and of a block, once restored.
	plainLen, plainBlock int

	// end is the stored bytes from block endBlock on, which hold the trailer, and sums the checksums after them.
	end, sums []byte
	endBlock  int
	// whole, if set, has room for the stored segment and its block checksums, so that the end can be read into its place.
	whole []byte
}

func (f *File) newBlockReader(s stored, used *usage) (*blockReader, error) {
	r := &blockReader{stored: s, file: f, usage: used, plainLen: s.Length, plainBlock: container.BlockLen - s.Overhead()}
	err := s.Readable()
	if err == nil && len(s.Chain) > 0 {
		r.plainLen, err = s.PlainLen(s.Length)
	}
	return r, err
}

// load returns bytes of the file: those that are in memory if they are, and otherwise dst, or a new slice if that is nil.
func (f *File) load(ctx context.Context, dst []byte, offset int64, n int, used *usage) ([]byte, error) {
	if data, resident := f.resident(offset, n); resident {
		if _, mapped := f.source.(memory); mapped {
			used.add(n)
			f.usage.add(n)
		}
		return data, nil
	}
	if dst == nil {
		dst = make([]byte, n)
	}
	used.add(n)
	return dst[:n], f.read(ctx, dst[:n], offset)
}

// readEnd fetches the block checksums, and with them the last blocks. A segment that is not divisible is all end.
func (r *blockReader) readEnd(ctx context.Context) error {
	sumsLen := 0
	if r.file.divisible(r.Span) {
		const typicalTrailer = 1 << 10
		r.endBlock = (r.Length - max(typicalTrailer, min(r.Length, r.file.settings.Gap/8))) / container.BlockLen
		if r.file.HasChecksums() {
			sumsLen = container.BlockSumsLen(r.Length)
		}
	}
	skipped := r.endBlock * container.BlockLen
	if r.End()+int64(sumsLen) > r.file.Size() {
		return format.Corruptf("the block checksums of bytes %d to %d are outside the file", r.Offset, r.End())
	}
	var room []byte
	if r.whole != nil {
		room = r.whole[skipped:]
	}
	data, err := r.file.load(ctx, room, r.Offset+int64(skipped), r.Length-skipped+sumsLen, r.usage)
	if err != nil {
		return err
	}
	end, sums := data[:r.Length-skipped], data[r.Length-skipped:]
	if r.file.HasChecksums() {
		if err := r.CheckBlocks(sums, r.endBlock, end); err != nil {
			return err
		}
	}
	r.end, r.sums = end, sums
	return nil
}

// read fills dst with the plain bytes of whole blocks, from the given one on.
func (r *blockReader) read(ctx context.Context, dst []byte, first int) error {
	if r.end == nil {
		if err := r.readEnd(ctx); err != nil {
			return err
		}
	}
	before := min(len(dst), max(0, r.endBlock-first)*r.plainBlock)
	if before > 0 {
		if err := r.readBeforeEnd(ctx, dst[:before], first); err != nil || before == len(dst) {
			return err
		}
	}
	first, dst = max(first, r.endBlock), dst[before:]
	end := r.end[(first-r.endBlock)*container.BlockLen:]
	return r.restore(ctx, dst, end[:min(len(end), r.blocksIn(len(dst))*container.BlockLen)], first)
}

func (r *blockReader) readBeforeEnd(ctx context.Context, dst []byte, first int) error {
	room := dst
	if len(r.Chain) > 0 {
		room = pool.Get(r.blocksIn(len(dst)) * container.BlockLen)
		defer pool.Put(room)
	}
	data, err := r.file.load(ctx, room, r.Offset+int64(first*container.BlockLen), len(room), r.usage)
	if err == nil && r.file.HasChecksums() {
		err = r.CheckBlocks(r.sums, first, data)
	}
	if err != nil {
		return err
	}
	return r.restore(ctx, dst, data, first)
}

func (r *blockReader) restore(ctx context.Context, dst, data []byte, first int) error {
	if len(r.Chain) > 0 {
		return r.Restore(ctx, dst, data, first, container.Blocks(r.Length))
	}
	if unsafe.SliceData(dst) != unsafe.SliceData(data) {
		copy(dst, data)
	}
	return nil
}

func (r *blockReader) blocksIn(plain int) int { return (plain + r.plainBlock - 1) / r.plainBlock }

// partial is a segment whose blocks are fetched as they are needed, each into its place in data.
type partial struct {
	data     []byte
	complete atomic.Bool

	mu      sync.Mutex
	reader  *blockReader
	fetched []bool
	count   int
}

func newPartial(r *blockReader, data []byte) *partial {
	return &partial{data: data, reader: r, fetched: make([]bool, r.blocksIn(len(data)))}
}

// fetch is a [wire.FetchFunc], once it has a context.
func (p *partial) fetch(ctx context.Context, part []byte) error {
	offset, ok := container.OffsetIn(p.data, part)
	if !ok || p.complete.Load() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	size := p.reader.plainBlock
	// Where a read costs a round trip, it takes its neighbours along.
	step := max(1, p.reader.file.settings.Gap/size)
	first := offset / size / step * step
	last := min(len(p.fetched), (p.reader.blocksIn(offset+len(part))+step-1)/step*step)
	for first < last {
		end := first
		for end < last && !p.fetched[end] {
			end++
		}
		if end == first {
			first++
			continue
		}
		if err := p.reader.read(ctx, p.data[first*size:min(end*size, len(p.data))], first); err != nil {
			return err
		}
		for ; first < end; first++ {
			p.fetched[first] = true
			p.count++
		}
	}
	p.complete.Store(p.count == len(p.fetched))
	return nil
}

// decodeTree parses the plain bytes of a segment, of which fetch, if set, brings those that it needs.
func (f *File) decodeTree(s stored, data []byte, fetch wire.FetchFunc) (*wire.Tree, error) {
	ids := f.footer.parsed.ArrayIDs
	if len(s.Chain) > 0 {
		list, err := lastPart(data, fetch)
		if err != nil {
			return nil, err
		}
		ids, data = container.DecodeOwnIDs(list), data[:len(data)-len(list)-4]
	}
	if _, err := lastPart(data, fetch); err != nil {
		return nil, err
	}
	return wire.DecodeTree(data, ids, f.limits)
}

// lastPart fetches and returns the part of data that comes before its length, a final u32.
func lastPart(data []byte, fetch wire.FetchFunc) ([]byte, error) {
	if fetch == nil {
		fetch = func([]byte) error { return nil }
	}
	end := len(data) - 4
	if end >= 0 {
		if err := fetch(data[end:]); err != nil {
			return nil, err
		}
	}
	if end < 0 || uint64(binary.LittleEndian.Uint32(data[end:])) > uint64(end) {
		return nil, format.Corruptf("a segment of %d bytes is too short for its trailer", len(data))
	}
	part := data[end-int(binary.LittleEndian.Uint32(data[end:])) : end]
	return part, fetch(part)
}
