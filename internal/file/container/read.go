package container

import (
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/codec/fb"
	"github.com/vortex/vortex/internal/support/pool"
)

// ReadOptions says how to read a footer.
type ReadOptions struct {
	Limits format.Limits
	// Verify checks the footer against the file's checksums, if it has them.
	Verify bool
	// Before fills dst with the bytes that precede the tail. It is called at most once.
	Before func(dst []byte) error
}

// ReadFooter parses the footer of a file of the given size from its tail: at least
// [MinTail] bytes, or the whole file, for which [HasEnd] holds.
func ReadFooter(tail []byte, size int64, opts ReadOptions) (*Footer, error) {
	p, err := decodePostscript(tail, size, opts.Verify)
	if err != nil {
		return nil, err
	}
	if p.dtype.Length == 0 || p.layout.Length == 0 || p.directory.Length == 0 {
		return nil, format.Corruptf("the file lacks its dtype, its layout or its directory")
	}
	if tail, err = p.extend(tail, size, opts); err != nil {
		return nil, err
	}
	bytesOf := func(s *Span) []byte {
		if s == nil || s.Length == 0 {
			return nil
		}
		return tail[s.Offset-(size-int64(len(tail))):][:s.Length]
	}
	segmentSums, checksummed, err := p.applyChecksums(bytesOf, opts.Verify)
	if err != nil {
		return nil, err
	}
	f := &Footer{
		DType: bytesOf(&p.dtype), FullDType: bytesOf(p.entry(DTypeKey)), Statistics: bytesOf(&p.statistics),
		Entries: p.entries, Checksummed: checksummed,
	}
	layoutIDs, err := f.decodeDirectory(bytesOf(&p.directory), size)
	if err != nil {
		return nil, fmt.Errorf("directory: %w", err)
	}
	if checksummed && len(segmentSums) != len(f.Segments) {
		return nil, format.Corruptf("%d checksums for %d segments", len(segmentSums), len(f.Segments))
	}
	for i, sum := range segmentSums {
		f.Segments[i].Sum = sum
	}
	if err := f.decodeLayout(bytesOf(&p.layout), layoutIDs, size, opts.Limits); err != nil {
		return nil, fmt.Errorf("layout: %w", err)
	}
	bound := binding(f.DType, bytesOf(&p.layout), bytesOf(&p.directory), bytesOf(p.entry(ChecksumsKey)))
	return f, f.decodeAppendix(bytesOf(p.gap()), bound)
}

// gap returns the bytes between the last table and the postscript or its seal.
func (p *postscript) gap() *Span {
	var start int64
	for _, s := range append(p.parts(), p.entry(ChecksumsKey)) {
		if s != nil && s.Length > 0 {
			start = max(start, s.End())
		}
	}
	return &Span{Offset: start, Length: int(max(0, p.offset-start))}
}

// extend returns a tail that holds all that opening the file needs.
func (p *postscript) extend(tail []byte, size int64, opts ReadOptions) ([]byte, error) {
	start := size
	for _, s := range append(p.parts(), p.entry(DTypeKey), p.entry(ChecksumsKey)) {
		if s == nil || s.Length == 0 {
			continue
		}
		if err := s.Readable(); err != nil {
			return nil, err
		}
		start = min(start, s.Offset)
	}
	if limit := opts.Limits.WithDefaults().MaxFooterBytes; size-start > int64(limit) {
		return nil, format.Limitf("the footer has %d bytes, more than %d (MaxFooterBytes)", size-start, limit)
	}
	if missing := int(size-start) - len(tail); missing > 0 {
		whole := pool.Get(missing + len(tail))
		copy(whole[missing:], tail)
		return whole, opts.Before(whole[:missing])
	}
	return tail, nil
}

// applyChecksums gives each part and entry its sum, verifies those that are in the tail if asked, and returns the rest.
func (p *postscript) applyChecksums(bytesOf func(*Span) []byte, verify bool) (rest []uint32, present bool, err error) {
	entry := p.entry(ChecksumsKey)
	if entry == nil || !verify {
		return nil, false, nil
	}
	sums, err := decodeChecksums(bytesOf(entry))
	if sums == nil {
		return nil, false, err
	}
	spans := p.parts()
	for i := range p.entries {
		if p.entries[i].Key != ChecksumsKey {
			spans = append(spans, &p.entries[i].Span)
		}
	}
	if len(sums) < len(spans) {
		return nil, false, format.Corruptf("%d checksums for %d parts of the footer", len(sums), len(spans))
	}
	entry.Sum = Sum(bytesOf(entry))
	for i, s := range spans {
		s.Sum = sums[i]
	}
	for i, s := range append(p.parts(), p.entry(DTypeKey)) {
		if s == nil {
			continue
		}
		if err := s.Check(bytesOf(s)); err != nil {
			return nil, false, fmt.Errorf("%s: %w", partNames[i%len(partNames)], err)
		}
	}
	return sums[len(spans):], true, nil
}

func (f *Footer) decodeDirectory(data []byte, size int64) (layoutIDs []format.LayoutID, err error) {
	const depth = 2
	if err := fb.Verify(data, fb.DirectorySchema, depth); err != nil {
		return nil, err
	}
	d := fb.GetRootAsDirectory(data, 0)
	var name fb.Name
	for i := range d.ArrayIdsLength() {
		d.ArrayIds(&name, i)
		f.ArrayIDs = append(f.ArrayIDs, format.WireID(name.Id()))
	}
	for i := range d.LayoutIdsLength() {
		d.LayoutIds(&name, i)
		layoutIDs = append(layoutIDs, format.LayoutID(name.Id()))
	}
	f.Segments = make([]Span, d.SegmentsLength())
	for i := range f.Segments {
		var s fb.SegmentSpan
		d.Segments(&s, i)
		f.Segments[i] = newSpan(s.Offset(), s.Length(), s.AlignLog2(), s.Codec(), s.Cipher() != 0)
		if err := f.Segments[i].within(size); err != nil {
			return nil, err
		}
	}
	return layoutIDs, nil
}

func (f *Footer) decodeLayout(data []byte, ids []format.LayoutID, size int64, limits format.Limits) error {
	if err := fb.Verify(data, fb.LayoutSchema, limits.WithDefaults().MaxDepth); err != nil {
		return err
	}
	// Segments may overlap or be shared, but not so that a small file takes much memory.
	const sharing, allowance = 4, 1 << 20
	d := layoutDecoder{ids: ids, segments: f.Segments, budget: sharing*size + allowance}
	step := min(len(f.Segments), 256)
	d.trees.Step, d.children.Step, d.numbers.Step = step, step, step
	f.Layout = new(layout.Tree)
	return d.decode(f.Layout, *fb.GetRootAsLayout(data, 0))
}

type layoutDecoder struct {
	ids      []format.LayoutID
	segments []Span
	budget   int64

	trees    pool.Slab[layout.Tree]
	children pool.Slab[*layout.Tree]
	numbers  pool.Slab[uint32]
}

func (d *layoutDecoder) decode(t *layout.Tree, stored fb.Layout) error {
	id, rows := int(stored.Id()), stored.Rows()
	if id >= len(d.ids) {
		return format.Corruptf("a layout has ID number %d of %d", id, len(d.ids))
	}
	if rows > math.MaxInt/4 {
		return format.Limitf("%d rows are more than this system can count", rows)
	}
	t.ID, t.Len, t.Metadata = d.ids[id], int(rows), slices.Clip(stored.MetadataBytes())
	t.Segments = d.numbers.Make(stored.SegmentsLength())
	for i := range t.Segments {
		segment := stored.Segments(i)
		if uint64(segment) >= uint64(len(d.segments)) {
			return format.Corruptf("a layout has segment number %d of %d", segment, len(d.segments))
		}
		if d.budget -= int64(d.segments[segment].Length); d.budget < 0 {
			return format.Corruptf("segments are shared so as to expand without bound")
		}
		t.Segments[i] = segment
	}
	children := d.trees.Make(stored.ChildrenLength())
	t.Children = d.children.Make(len(children))
	for i := range children {
		var child fb.Layout
		stored.Children(&child, i)
		t.Children[i] = &children[i]
		if err := d.decode(t.Children[i], child); err != nil {
			return err
		}
	}
	return nil
}
