package text

import (
	"bytes"
	"cmp"
	"slices"
)

// dialect is how a CSV or TSV file is laid out.
type dialect struct {
	syntax
	// skip is the lines above the header, of which title is the first that is worth telling of.
	skip  int
	title string
}

// sampleRow is one of the first rows of a file that are not blank.
type sampleRow struct {
	line       int
	cells      []cell
	afterBlank bool
}

// sniff finds the dialect of a file from its first bytes, where the options leave it open.
func sniff(head []byte, f Format, o ReadOptions) (d dialect) {
	candidates := pick(f == TSV, "\t"+delimiters, delimiters)
	// Excel takes a first line of "sep=;" to name the delimiter.
	if first := head[:lineLength(head)]; len(first) == len("sep=;") && bytes.HasPrefix(first, []byte("sep=")) {
		candidates, d.skip = string(first[len("sep="):]), 1
	}
	if o.Delimiter != 0 {
		candidates = string([]byte{o.Delimiter})
	}
	if o.SkipLines != nil {
		d.skip = *o.SkipLines
	}
	d.syntax = o.syntax(candidates[0])
	var rows []sampleRow
	var width, agreeing int
	for _, delimiter := range []byte(candidates) {
		sampled := sample(head, d.skip, o.syntax(delimiter))
		w, n := commonWidth(sampled)
		if w < 2 || n < agreeing || n == agreeing && w <= width {
			continue
		}
		// A delimiter that the header lacks is part of the values.
		switch header := findHeader(sampled, w, o); {
		case header == 1 && rows == nil && isOneColumn(sampled, delimiter == candidates[0]):
			d.delimiter = noDelimiter
		case len(sampled[header].cells) > 1:
			d.delimiter, rows, width, agreeing = delimiter, sampled, w, n
		}
		if f == TSV && d.delimiter == '\t' && rows != nil {
			break
		}
	}
	if rows == nil {
		return d
	}
	header := findHeader(rows, width, o)
	if header > 0 {
		d.skip, d.title = rows[header].line-1, string(rows[0].cells[0].text)
	}
	d.padded = isPadded(rows[header].cells)
	return d
}

// noDelimiter is that of a file of one column whose values hold the usual ones. No text has it.
const noDelimiter = 0xff

func lineLength(data []byte) int {
	if n := bytes.IndexAny(data, "\r\n"); n >= 0 {
		return n
	}
	return len(data)
}

// isOneColumn reports whether what could be a title and a header is more likely a name and its first
// value: nothing sets the two apart, no number or date follows, and the delimiter may well be punctuation.
func isOneColumn(rows []sampleRow, isUsualDelimiter bool) bool {
	title, header := rows[0].cells, rows[1]
	if len(title) > 1 || header.afterBlank || bytes.HasPrefix(title[0].text, []byte("#")) {
		return false
	}
	for _, row := range rows[2:] {
		if slices.ContainsFunc(row.cells, func(c cell) bool { return isValue(trimmed(c.text)) }) {
			return false
		}
	}
	return isPadded(header.cells) || !isUsualDelimiter && len(header.cells) == 2
}

func sample(head []byte, skip int, sy syntax) (rows []sampleRow) {
	const most = 100
	s := sy.scan(chunk{data: head, line: 1})
	for blank := false; len(rows) < most && s.next(); {
		if s.line > skip && extent(s.cells) > 0 {
			rows = append(rows, sampleRow{s.line, slices.Clone(s.cells), blank})
		}
		blank = extent(s.cells) == 0
	}
	return rows
}

// commonWidth returns the number of cells that most rows have, and how many have it.
func commonWidth(rows []sampleRow) (width, agreeing int) {
	counts := map[int]int{}
	for _, row := range rows {
		w := len(row.cells)
		if counts[w]++; w > 1 && cmp.Or(counts[w]-agreeing, w-width) > 0 {
			width, agreeing = w, counts[w]
		}
	}
	return width, agreeing
}

// findHeader returns the position of the header. It is the first row, unless that and any
// others look like a title above a row that names every column.
func findHeader(rows []sampleRow, width int, o ReadOptions) int {
	if o.SkipLines != nil || o.NoHeader {
		return 0
	}
	used := 0
	for _, row := range rows {
		if len(row.cells) == width {
			used = max(used, extent(row.cells))
		}
	}
	sparse := true
	for i, row := range rows {
		n := extent(row.cells)
		if n >= used {
			// Under a lone name, a last row is more likely its value than a header.
			titled := (row.afterBlank || sparse && i+1 < len(rows)) && areNames(row.cells[:n])
			return pick(titled, i, 0)
		}
		sparse = sparse && (2*n <= used || bytes.HasPrefix(row.cells[0].text, []byte("#")))
	}
	return 0
}

// areNames reports whether cells could be a header: words or years, of which the first may be missing.
func areNames(cells []cell) bool {
	words := 0
	for i, c := range cells {
		s := bytes.TrimSpace(c.text)
		switch {
		case len(s) == 0 && i == 0, isYear(s) && len(cells) > 2:
		case len(s) == 0, isValue(s):
			return false
		default:
			words++
		}
	}
	return words > 0
}

// isPadded reports whether each delimiter of a header is followed by a space.
func isPadded(header []cell) bool {
	rest := header[1:max(1, extent(header))]
	return len(rest) > 0 && !slices.ContainsFunc(rest, func(c cell) bool { return c.quoted || !bytes.HasPrefix(c.text, []byte(" ")) })
}
