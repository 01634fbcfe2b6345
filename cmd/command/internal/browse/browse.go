// Package browse shows a table on the full screen of a terminal.
package browse

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
)

// Run shows the table until the user quits.
func Run(ctx context.Context, name string, table reader.Table, explain func(error) string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err := tea.NewProgram(newModel(ctx, name, table, explain), tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	return err
}

// model is the state of the screen. One job at a time reads in the background, and keys that
// come meanwhile wait for it, so that they act on what the user would have seen.
type model struct {
	newContext    func() (context.Context, context.CancelFunc)
	name          string
	explain       func(error) string
	width, height int

	page page
	// row is the cursor's line on the page, and column its column of the table.
	row, column int
	filterText  string

	// prompt is "/" or ":" while a filter or a row number is typed.
	prompt, typed string
	// detail, if there is one, covers the table, from its line detailTop on.
	detail    []string
	detailTop int
	message   string

	// cancel is set while a job runs.
	cancel  context.CancelFunc
	waiting []tea.Msg
}

func newModel(ctx context.Context, name string, table reader.Table, explain func(error) string) *model {
	return &model{
		newContext: func() (context.Context, context.CancelFunc) { return context.WithCancel(ctx) },
		name:       name, explain: explain, page: page{rows: rows{table: table}},
	}
}

func (*model) Init() tea.Cmd { return nil }

// finished is the end of a job, with the change that it makes to the model.
type finished struct {
	apply func()
	err   error
}

// start runs a job, which must not touch the model until its change is applied.
func (m *model) start(job func(context.Context) (apply func(), err error)) tea.Cmd {
	ctx, cancel := m.newContext()
	m.cancel = cancel
	return func() tea.Msg {
		apply, err := job(ctx)
		return finished{apply, err}
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case finished:
		m.finish(msg)
	case tea.KeyPressMsg:
		switch key := msg.String(); {
		case key == "ctrl+c", m.cancel != nil && key == "q" && len(m.waiting) == 0:
			return m, tea.Quit
		case m.cancel != nil && key == "esc":
			m.cancel()
			m.waiting = slices.DeleteFunc(m.waiting, func(msg tea.Msg) bool { return !isResize(msg) })
		default:
			m.waiting = append(m.waiting, msg)
		}
	case tea.WindowSizeMsg, tea.PasteMsg:
		m.waiting = append(m.waiting, msg)
	}
	for m.cancel == nil && len(m.waiting) > 0 {
		if cmd := m.handleNext(); cmd != nil {
			return m, cmd
		}
	}
	return m, nil
}

func isResize(msg tea.Msg) bool {
	_, ok := msg.(tea.WindowSizeMsg)
	return ok
}

func (m *model) finish(job finished) {
	m.cancel()
	m.cancel = nil
	switch {
	case errors.Is(job.err, context.Canceled):
		m.message = "stopped"
	case job.err != nil:
		m.message = m.explain(job.err)
	default:
		job.apply()
	}
}

func (m *model) handleNext() tea.Cmd {
	next := m.waiting[0]
	m.waiting = m.waiting[1:]
	switch msg := next.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		return m.jump(m.page.rows, m.top(), m.row)
	case tea.PasteMsg:
		if m.prompt != "" {
			m.typed += msg.Content
		}
	case tea.KeyPressMsg:
		m.message = ""
		switch {
		case m.prompt != "":
			return m.typeKey(msg)
		case m.detail != nil:
			m.detailKey(msg.String())
		default:
			return m.tableKey(msg.String())
		}
	}
	return nil
}

// lineStep returns how many lines a key moves down.
func (m *model) lineStep(key string) int {
	switch key {
	case "down", "j":
		return 1
	case "up", "k":
		return -1
	case "pgdown", "space", "ctrl+f":
		return m.pageRows()
	case "pgup", "b", "ctrl+b":
		return -m.pageRows()
	}
	return 0
}

func (m *model) tableKey(key string) tea.Cmd {
	if step := m.lineStep(key); step != 0 {
		// A key that is held down comes faster than a remote file answers.
		for len(m.waiting) > 0 && isKey(m.waiting[0], key) {
			step, m.waiting = step+m.lineStep(key), m.waiting[1:]
		}
		return m.moveRows(step)
	}
	switch key {
	case "q":
		return tea.Quit
	case "left", "h":
		return m.moveTo(m.column - 1)
	case "right", "l", "tab":
		return m.moveTo(m.column + 1)
	case "0", "^":
		return m.moveTo(0)
	case "$":
		return m.moveTo(len(m.page.fields()) - 1)
	case "home", "g":
		return m.jump(m.page.rows, 0, 0)
	case "end", "G":
		return m.jump(m.page.rows, m.page.table.NumRows(), 0)
	case "/":
		m.prompt, m.typed = key, m.filterText
	case ":":
		m.prompt, m.typed = key, ""
	case "esc":
		return m.applyFilter("")
	case "?":
		m.open(strings.Split(help, "\n"))
	case "enter":
		return m.inspect(cellDetail)
	case "r":
		return m.inspect(recordDetail)
	case "s":
		return m.inspect(columnDetail)
	}
	return nil
}

func isKey(msg tea.Msg, key string) bool {
	pressed, ok := msg.(tea.KeyPressMsg)
	return ok && pressed.String() == key
}

const help = `Keys

arrows, h j k l   move
space, b          the next page, the last one
g, G              the first row, the last one
0, $              the first column, the last one
:                 go to a row by its number
/                 filter, as with --where
enter             open the cell
r                 open the row
s                 the column's statistics, histogram and encodings
esc               stop reading, close, or drop the filter
q                 quit`

func (m *model) typeKey(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "esc":
		m.prompt = ""
	case "ctrl+u":
		m.typed = ""
	case "backspace":
		typed := []rune(m.typed)
		m.typed = string(typed[:max(0, len(typed)-1)])
	case "enter":
		prompt := m.prompt
		if m.prompt = ""; prompt == "/" {
			return m.applyFilter(strings.TrimSpace(m.typed))
		}
		row, err := strconv.ParseInt(strings.TrimSpace(m.typed), 10, 64)
		if err == nil && row >= 0 {
			return m.jump(m.page.rows, min(row, m.page.table.NumRows()), 0)
		}
		m.message = "a row is a number from 0"
	default:
		m.typed += key.Text
	}
	return nil
}

func (m *model) detailKey(key string) {
	lastTop := max(0, len(m.detailLines())-(m.height-1))
	switch key {
	case "q", "esc", "enter", "r", "s", "?":
		m.detail = nil
	case "home", "g":
		m.detailTop = 0
	case "end", "G":
		m.detailTop = lastTop
	default:
		m.detailTop = min(max(m.detailTop+m.lineStep(key), 0), lastTop)
	}
}

func (m *model) open(lines []string) { m.detail, m.detailTop = lines, 0 }

func (m *model) applyFilter(text string) tea.Cmd {
	filtered := rows{table: m.page.table}
	m.filterText = text // what is refused can be corrected at the prompt
	if text == "" && m.page.filter == nil {
		return nil
	}
	if text != "" {
		filter, err := expr.Parse(text)
		if filtered.filter = &filter; err == nil {
			_, err = filtered.table.ScanDType(filtered.where()...)
		}
		if err != nil {
			m.message = m.explain(err)
			return nil
		}
	}
	return m.jump(filtered, 0, 0)
}

// inspect opens the detail of what is under the cursor.
func (m *model) inspect(detail func(ctx context.Context, r rows, position int64, column int) ([]string, error)) tea.Cmd {
	if len(m.page.positions) == 0 || len(m.page.columns) == 0 {
		return nil
	}
	r, position, column := m.page.rows, m.page.positions[m.row], m.column
	return m.start(func(ctx context.Context) (func(), error) {
		lines, err := detail(ctx, r, position, column)
		return func() { m.open(lines) }, err
	})
}
