package reader

import (
	"slices"
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/container"
)

// access is the [layout.Source] of one read of some rows. It knows enough of the scan to choose, for each
// segment, between reading it whole and fetching only the blocks that decoding asks for.
type access struct {
	*fetcher
	// task and rows say what is being read. With no task, segments are read whole.
	task *task
	rows array.Rows
	// narrowed are the leaves of which the scan needs only some children.
	narrowed map[*layout.Node]bool
	// unfetched says that an array was returned that may fetch when it is decoded.
	unfetched atomic.Bool
}

// whole returns an access that reads segments whole.
func (s *fetcher) whole() *access { return &access{fetcher: s} }

// inBlocks reports whether to fetch only the blocks of segment i of a node that are used.
func (a *access) inBlocks(n *layout.Node, i int) bool {
	span := a.file.footer.parsed.Segments[n.Stored.Segments[i]]
	switch {
	case a.task == nil || !a.file.divisible(span) || n.Len() == 0:
		return false
	case a.file.settings.Ahead > 0:
		// Each dependent read costs a round trip, which only leaving out whole children is worth.
		return a.narrowed[n] && span.Length > a.file.settings.Gap
	}
	return a.narrowed[n] || a.isSparse(n, span.Length)
}

// isSparse reports whether fetching the blocks of the wanted rows costs less than reading all of a segment.
func (a *access) isSparse(n *layout.Node, size int) bool {
	// A run of rows touches a few buffers, and each costs a block and a system call.
	const runCost = 3 * container.BlockLen
	rows, inTask := a.rows.Clip(n.Start, n.End), a.task.rows.Clip(n.Start, n.End).Len()
	// The scan's other tasks are taken to need as great a share of their rows as this one.
	scale := float64(a.task.candidates.Clip(n.Start, n.End).Len()) / float64(max(1, inTask))
	left := float64(size)*(1-2*scale*float64(rows.Len())/float64(n.Len())) - runCost
	if !n.Aligned {
		return left > scale*float64(rows.Len())*runCost
	}
	if left > 0 {
		for range rows.Runs() {
			if left -= scale * runCost; left <= 0 {
				break
			}
		}
	}
	return left > 0
}

// wholeOf returns those of leaves that hold some of the rows and are to be read whole.
func (a *access) wholeOf(leaves []*layout.Node) []*layout.Node {
	skipped := func(n *layout.Node) bool { return a.rows.Clip(n.Start, n.End).Len() == 0 || a.inBlocks(n, 0) }
	if !slices.ContainsFunc(leaves, skipped) {
		return leaves
	}
	return slices.DeleteFunc(slices.Clone(leaves), skipped)
}

// segment returns an open segment that lasts as long as x. Unless it may stay in blocks, all of it has been fetched.
func (a *access) segment(x *array.Exec, n *layout.Node, i int, mayStayInBlocks bool) (*segment, error) {
	if i < 0 || i >= len(n.Stored.Segments) {
		return nil, format.Corruptf("layout %s has no segment %d", n.Stored.ID, i)
	}
	inBlocks, until := mayStayInBlocks && a.inBlocks(n, i), n.End
	if a.task != nil && !n.Aligned && a.task.lookedUp[n] {
		// Nothing says which rows it serves, so it is kept only for the next task.
		_, end := a.task.rows.Bounds()
		until = end + 1
	}
	seg := a.hold(x, n, i, inBlocks, until)
	if err := a.open(n, seg); err != nil {
		return nil, err
	}
	if !inBlocks {
		return seg, inRows(n, seg.fetchAll())
	}
	if seg.fetch != nil {
		a.unfetched.Store(true)
	}
	return seg, nil
}

// Bytes implements [layout.Source].
func (a *access) Bytes(x *array.Exec, n *layout.Node, i int) ([]byte, error) {
	seg, err := a.segment(x, n, i, false)
	if err != nil {
		return nil, err
	}
	return seg.data, nil
}

// Array implements [layout.Source].
func (a *access) Array(x *array.Exec, n *layout.Node, i int) (array.Array, error) {
	seg, err := a.segment(x, n, i, true)
	if err != nil {
		return nil, err
	}
	return a.parse(n, seg)
}

// Shared implements [layout.Source].
func (a *access) Shared(x *array.Exec, n *layout.Node, build func(*array.Exec) (any, error)) (any, error) {
	type built struct {
		value     any
		unfetched bool
	}
	shared, err := a.share(n).Get(x, func(x *array.Exec) (any, error) {
		value, err := build(x)
		return built{value, a.unfetched.Load()}, err
	})
	if err != nil {
		return nil, err
	}
	if shared.(built).unfetched {
		a.unfetched.Store(true)
	}
	return shared.(built).value, nil
}
