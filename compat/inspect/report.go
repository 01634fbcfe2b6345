package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vortex/vortex/internal/support/display"
)

// String lays the summary out for people. That of a wide file ends with its largest columns, so that they stay on the screen.
func (s *Summary) String() string {
	text := s.factsText() + "\n" + columnsText("COLUMN", s.Columns)
	for _, c := range s.Columns {
		if shortType(c) != c.DType {
			text += "\n" + display.Escape(c.Name+": "+c.DType) + "\n"
		}
	}
	if len(s.Columns) > wideColumns {
		const shown = 10
		bySize := slices.SortedStableFunc(slices.Values(s.Columns), func(a, b Column) int { return cmp.Compare(b.Bytes, a.Bytes) })
		text += "\n" + columnsText("LARGEST", bySize[:shown])
	}
	return text
}

func (s *Summary) factsText() string {
	facts := [][]string{
		{"rows", grouped(s.Rows)},
		{"columns", grouped(len(s.Columns))},
		{"size", fmt.Sprintf("%s, of which %s outside the columns", sizeText(s.Bytes), sizeText(s.OtherBytes))},
		{"needs", s.Needs.text()},
		{"checksums", map[bool]string{true: "yes", false: "no"}[s.Checksums]},
	}
	if s.Files > 0 {
		facts = slices.Insert(facts, 0, []string{"files", grouped(s.Files)})
	}
	if len(s.Order) > 0 {
		facts = append(facts, []string{"sorted by", strings.Join(s.Order, ", ")})
	}
	for _, index := range s.Indexes {
		text := fmt.Sprintf("%s on %s, %s", index.ID, index.Column, sizeText(index.Bytes))
		if index.Rows < s.Rows {
			text += fmt.Sprintf(", for %s of the rows", grouped(index.Rows))
		}
		facts = append(facts, []string{"index", text})
	}
	for _, column := range s.Encrypted {
		facts = append(facts, []string{"encrypted", fmt.Sprintf("%s, under key %q", strings.Join(column.Path, "."), column.KeyID)})
	}
	return align(slices.Concat(facts, s.pluginFacts(), listFact("layouts", s.LayoutIDs), listFact("wire IDs", s.WireIDs), listFact("metadata", s.MetadataKeys)), false, false)
}

// listFact spreads a list over as many lines as it needs.
func listFact[T ~string](label string, items []T) (rows [][]string) {
	const perLine = 5
	for line := range slices.Chunk(items, perLine) {
		rows, label = append(rows, []string{label, join(line)}), ""
	}
	return rows
}

func columnsText(heading string, columns []Column) string {
	rows := [][]string{{heading, "DTYPE", "SIZE", "SHARE", "", "BITS/VALUE", "WIRE IDS"}}
	var largest float64
	for _, c := range columns {
		largest = max(largest, c.Share)
	}
	for _, c := range columns {
		rows = append(rows, []string{
			c.Name, shortType(c), sizeText(c.Bytes), fmt.Sprintf("%.1f%%", 100*c.Share), bar(c.Share, largest),
			fmt.Sprintf("%.2f", c.BitsPerValue), joinFirst(c.WireIDs),
		})
	}
	return align(rows, false, false, true, true, false, true, false)
}

// shortType keeps one nested column from widening every line.
func shortType(c Column) string {
	const longest = 32
	if first, last := strings.Index(c.DType, "<"), strings.LastIndex(c.DType, ">"); len(c.DType) > longest && 0 <= first && first < last {
		return c.DType[:first+1] + "…" + c.DType[last:]
	}
	return c.DType
}

func (n Needs) text() string {
	editions := "edition " + strings.Join(append([]string{n.Edition}, n.OtherEditions...), " and ")
	switch {
	case len(n.Unlisted) > 0:
		return editions + ", and a plugin for " + join(n.Unlisted)
	case n.OldestReader == "":
		return editions + "; not all frozen, so no release of Rust Vortex promises to read it"
	}
	return editions + "; Rust Vortex " + n.OldestReader + " or later"
}

func align(rows [][]string, right ...bool) string {
	for _, row := range rows {
		for i := range row {
			row[i] = display.Escape(row[i])
		}
	}
	grid := display.Grid{Right: right}
	grid.Fit(rows...)
	var text []byte
	for _, row := range rows {
		text = grid.Append(text, row)
	}
	return string(text)
}

// bar draws a share in eighths of a character. The largest fills the width.
func bar(share, largest float64) string {
	const width = 10
	if largest == 0 {
		return ""
	}
	eighths := int(math.Round(8 * width * share / largest))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func join[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}

// joinFirst keeps a line short, by counting all but the first few items.
func joinFirst[T ~string](items []T) string {
	const shown = 3
	if len(items) <= shown {
		return join(items)
	}
	return fmt.Sprintf("%s +%d", join(items[:shown]), len(items)-shown)
}

// grouped puts commas between the thousands of a count.
func grouped[T int | int64](n T) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func sizeText(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, units := float64(bytes)/1000, "kMGTPE"
	for size >= 999.95 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
