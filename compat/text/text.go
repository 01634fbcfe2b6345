// Package text reads and writes CSV, TSV and JSON, and prints tables for people.
//
// A [Reader] goes through its input twice, on all cores: first for the types, which therefore suit
// every row, and then for the values. A [Writer] takes arrays of any dtype. The memory of neither
// grows with the number of rows. docs/text.md has the rules.
package text

// Format is a kind of text.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSONLines Format = "jsonl"
	// JSON is an array of objects. Objects one after another, on any lines, read as one too.
	JSON Format = "json"
	// Table is aligned columns with control characters escaped. It cannot be read back.
	Table Format = "table"
	// Record is like Table, with each row by itself and a line for each column.
	Record Format = "record"
)

// delimiters are those that a CSV file is searched for, the likeliest first.
const delimiters = ",;\t|"
