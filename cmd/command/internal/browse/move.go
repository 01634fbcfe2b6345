package browse

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"
)

// pageRows leaves lines for the names, the types and the status.
func (m *model) pageRows() int { return max(1, m.height-3) }

func (m *model) top() int64 {
	if len(m.page.positions) == 0 {
		return 0
	}
	return m.page.positions[0]
}

// show loads the page of the positions that find returns, with the cursor on the line that it returns.
func (m *model) show(r rows, find func(context.Context) (positions []int64, line int, err error)) tea.Cmd {
	next, column, width := page{rows: r, left: m.page.left}, m.column, m.cellsWidth()
	return m.start(func(ctx context.Context) (func(), error) {
		positions, line, err := find(ctx)
		if err != nil {
			return nil, err
		}
		next.positions = positions
		return func() { m.page, m.row = next, max(0, min(line, len(positions)-1)) }, next.load(ctx, column, width)
	})
}

// jump shows a full page from a position on, or the last page, with the cursor so many lines below that position.
func (m *model) jump(r rows, start int64, below int) tea.Cmd {
	n := m.pageRows()
	return m.show(r, func(ctx context.Context) ([]int64, int, error) {
		after, err := r.from(ctx, start, n)
		if err != nil || len(after) == n {
			return after, below, err
		}
		before, err := r.before(ctx, start, n-len(after))
		return append(before, after...), len(before) + below, err
	})
}

func (m *model) moveRows(step int) tea.Cmd {
	r, n, top, shown := m.page.rows, m.pageRows(), m.top(), m.page.positions
	target := m.row + step
	if target >= 0 && target < len(shown) {
		m.row = target
		return nil
	}
	// A page key turns a whole page, and an arrow brings in just what the cursor needs.
	scroll := target - min(max(target, 0), n-1)
	if step%n == 0 {
		scroll = step
	}
	return m.show(r, func(ctx context.Context) ([]int64, int, error) {
		if scroll < 0 {
			before, err := r.before(ctx, top, -scroll)
			all := slices.Concat(before, shown)
			return all[:min(n, len(all))], target + len(before), err
		}
		all, err := r.from(ctx, top, n+scroll)
		return last(all, n), target - max(0, len(all)-n), err
	})
}

func (m *model) moveTo(column int) tea.Cmd {
	m.column = max(0, min(column, len(m.page.fields())-1))
	loaded := m.column >= m.page.left && m.column < m.page.left+len(m.page.columns)
	if loaded && m.page.overflow(m.column, m.cellsWidth()) == 0 {
		return nil
	}
	positions, line := m.page.positions, m.row
	return m.show(m.page.rows, func(context.Context) ([]int64, int, error) { return positions, line, nil })
}
