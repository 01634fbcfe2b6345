package folder

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/internal/query/spill"
	"github.com/vortex/vortex/internal/support/safely"
)

// partition is the rows of one folder that are not yet in a finished file.
type partition struct {
	folder string
	// The rows are in file, then chunks, then recent.
	file   *file
	chunks []chunk
	recent builder.Builder
	memory *array.Exec
	// waiting is the size of the rows in chunks, and held the memory that the partition is known to take.
	waiting, held int
	// idle says that no row has come since memory last ran short.
	idle bool
}

// chunk is rows in memory, or in a spill file.
type chunk struct {
	size   int
	rows   array.Array
	memory *array.Exec
	spills *spillFile
	ref    spill.Ref
}

// spillFile is closed once no chunk is in it, and the writer has moved on.
type spillFile struct {
	*spill.Store
	size  int
	users atomic.Int64
}

func (s *spillFile) leave() {
	if s.users.Add(-1) == 0 {
		s.Close()
	}
}

func (p *partition) pending() int {
	if p.recent == nil {
		return p.waiting
	}
	return p.waiting + p.recent.Size()
}

// seal turns the recent rows into a chunk.
func (p *partition) seal() error {
	if p.recent == nil {
		return nil
	}
	size := p.recent.Size()
	rows, err := p.recent.Finish()
	p.chunks, p.waiting, p.recent = append(p.chunks, chunk{size: size, rows: rows, memory: p.memory}), p.waiting+size, nil
	return err
}

func (p *partition) drop() {
	if p.file != nil {
		p.file.discard()
	}
	for _, c := range p.chunks {
		if c.spills != nil {
			c.spills.leave()
		}
	}
	*p = partition{folder: p.folder}
}

// recount brings the writer's count of memory up to date with a partition.
func (w *Writer) recount(p *partition) {
	const builderBytes = 512 // for each column, however few its rows
	held := 0
	if p.recent != nil {
		held = p.memory.Reserved() + builderBytes*len(w.columns.FileType.Fields())
	}
	for _, c := range slices.Backward(p.chunks) {
		if c.spills != nil {
			break // those before it are spilled too
		}
		held += c.memory.Reserved()
	}
	w.held, p.held = w.held+held-p.held, held
}

func (w *Writer) partition(folder string) *partition {
	if w.partitions[folder] == nil {
		w.partitions[folder] = &partition{folder: folder}
	}
	return w.partitions[folder]
}

// chunkBytes keeps builders small, since they grow by doubling.
const chunkBytes = 1 << 20

func (w *Writer) add(g group) error {
	p := w.partition(g.folder)
	defer w.recount(p)
	if p.idle = false; p.recent == nil {
		p.memory = w.x.Fork()
		p.recent = builder.NewCopying(p.memory, w.columns.FileType)
	}
	if err := p.recent.AppendArray(g.rows); err != nil {
		return err
	}
	if p.recent.Size() < chunkBytes && int64(p.pending()) < w.fileBytes/4 {
		return nil
	}
	if err := w.learnRatio(p); err != nil {
		return err
	}
	if p.file != nil {
		return w.drain(p, true)
	}
	if p.recent != nil && p.recent.Size() >= chunkBytes {
		if err := p.seal(); err != nil {
			return err
		}
	}
	return w.drain(p, false)
}

// makeRoom frees memory, from the partitions that hold the most. A large one streams to its file, and others spill.
func (w *Writer) makeRoom() error {
	room := w.config.memory / 3
	if w.held <= room {
		return nil
	}
	for _, p := range w.streaming {
		if p.file != nil && p.idle {
			if err := w.finish(p); err != nil {
				return err
			}
			w.recount(p)
		}
		p.idle = true
	}
	w.streaming = slices.DeleteFunc(w.streaming, func(p *partition) bool { return p.file == nil })
	for _, p := range slices.SortedFunc(maps.Values(w.partitions), func(a, b *partition) int { return cmp.Or(b.held-a.held, strings.Compare(a.folder, b.folder)) }) {
		if w.held <= room/2 {
			break
		}
		free := w.spill
		if p.file != nil || p.held >= room/4 && len(w.streaming) < mostStreaming {
			free = w.stream
		}
		if err := free(p); err != nil {
			return err
		}
		w.recount(p)
	}
	return nil
}

// The files that stay open, and those that are finished at once.
const mostStreaming, mostFinishing = 2, 4

func (w *Writer) stream(p *partition) error {
	if !slices.Contains(w.streaming, p) {
		w.streaming = append(w.streaming, p)
	}
	return w.drain(p, true)
}

func (w *Writer) spill(p *partition) error {
	const mostBytes = 1 << 30
	if w.spills == nil || w.spills.size > mostBytes {
		store, err := spill.New(w.columns.FileType, "", 0)
		if err != nil {
			return err
		}
		if w.spills != nil {
			w.spills.leave()
		}
		w.spills = &spillFile{Store: store}
		w.spills.users.Add(1)
	}
	if err := p.seal(); err != nil {
		return err
	}
	for i, c := range p.chunks {
		if c.spills != nil {
			continue
		}
		ref, err := w.spills.Put(w.x, c.rows)
		if err != nil {
			return err
		}
		c.memory.Release()
		w.spills.users.Add(1)
		p.chunks[i], w.spills.size = chunk{size: c.size, spills: w.spills, ref: ref}, w.spills.size+c.size
	}
	return nil
}

// load brings a chunk into memory.
func (w *Writer) load(c *chunk) (err error) {
	if c.spills == nil {
		return nil
	}
	c.memory = w.x.Fork()
	if c.rows, err = c.spills.Get(c.memory, c.ref); err == nil {
		c.spills.leave()
		c.spills = nil
	}
	return err
}

// finishAll puts every row in a finished file.
func (w *Writer) finishAll() error {
	group, ctx := errgroup.WithContext(w.x.Context())
	group.SetLimit(mostFinishing)
	for _, folder := range slices.Sorted(maps.Keys(w.partitions)) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return safely.Do(func() error { return w.finish(w.partitions[folder]) })
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if w.spills != nil {
		w.spills.leave()
	}
	w.partitions, w.streaming, w.spills, w.held = map[string]*partition{}, nil, nil, 0
	return nil
}

func (w *Writer) finish(p *partition) error {
	if err := w.drain(p, true); err != nil || p.file == nil {
		return err
	}
	return w.finishFile(p)
}
