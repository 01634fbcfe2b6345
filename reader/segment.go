package reader

import (
	"fmt"
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/safely"
)

// segment is one node's use of a span of the file, during one scan.
type segment struct {
	stored
	// until is the row at which the scan has no more use for it.
	until int
	// memory holds its bytes, and whatever parsing the array allocates.
	memory *array.Exec
	// read brings it whole, and sets damage. It is nil for a segment that is fetched in blocks.
	read   *read
	damage error

	opened  sync.Once
	openErr error
	// data is the plain bytes. If fetch is set, only those that it has been asked for are there.
	data  []byte
	fetch wire.FetchFunc

	parsed   sync.Once
	parseErr error
	array    array.Array
}

func (f *File) stored(n *layout.Node, i int) stored {
	return stored{f.footer.parsed.Segments[n.Stored.Segments[i]], container.Transforms{Chain: n.Transforms(), Handle: n.Handle(i)}}
}

func (seg *segment) storedBytes() []byte {
	return seg.read.data[seg.Offset-seg.read.offset:][:seg.Length:seg.Length]
}

// open makes the segment's data ready for use.
func (s *fetcher) open(n *layout.Node, seg *segment) error {
	if seg.read != nil {
		if s.file.settings.Ahead == 0 {
			s.start(seg.read)
		}
		<-seg.read.done
		if seg.read.err != nil {
			return seg.read.err
		}
	}
	seg.opened.Do(func() {
		if seg.read == nil {
			seg.openErr = s.openInBlocks(seg)
		} else {
			seg.openErr = safely.Do(seg.openWhole)
		}
	})
	return inRows(n, seg.openErr)
}

func (seg *segment) openWhole() error {
	seg.data = seg.storedBytes()
	if seg.damage != nil || len(seg.Chain) == 0 {
		return seg.damage
	}
	length, err := seg.PlainLen(seg.Length)
	if err != nil {
		return err
	}
	if seg.data, err = seg.memory.Alloc(length, 1); err != nil {
		return err
	}
	return seg.Restore(seg.memory.Context(), seg.data, seg.storedBytes(), 0, container.Blocks(seg.Length))
}

func (s *fetcher) openInBlocks(seg *segment) error {
	r, err := s.file.newBlockReader(seg.stored, &s.usage)
	if err != nil {
		return err
	}
	// Bytes that are in memory stay where they are, and fetching only verifies them.
	var resident bool
	if seg.data, resident = s.file.resident(seg.Offset, seg.Length); !resident || len(seg.Chain) > 0 {
		room, err := seg.memory.Alloc(r.plainLen+container.BlockSumsLen(seg.Length), 1)
		if err != nil {
			return err
		}
		seg.data = room[:r.plainLen:r.plainLen]
		if len(seg.Chain) == 0 {
			r.whole = room
		}
	}
	blocks := newPartial(r, seg.data)
	seg.fetch = func(part []byte) error { return blocks.fetch(s.reading.Context(), part) }
	return nil
}

// fetchAll brings whatever is missing of an open segment.
func (seg *segment) fetchAll() error {
	if seg.fetch == nil {
		return nil
	}
	return seg.fetch(seg.data)
}

// parse returns the array in an open segment.
func (s *fetcher) parse(n *layout.Node, seg *segment) (array.Array, error) {
	seg.parsed.Do(func() {
		seg.parseErr = safely.Do(func() error {
			tree, err := s.file.decodeTree(seg.stored, seg.data, seg.fetch)
			if err == nil {
				seg.array, err = wire.ReadPartly(seg.memory, s.file, tree, n.DType, n.Len(), seg.fetch)
			}
			return err
		})
	})
	if seg.parseErr != nil {
		return nil, inRows(n, seg.parseErr)
	}
	return seg.array, nil
}

func inRows(n *layout.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("rows %d to %d: %w", n.Start, n.End, err)
}
