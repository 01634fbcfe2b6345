package convert

import (
	"path/filepath"
	"strings"

	"github.com/vortex/vortex/format"
)

// Format is a kind of file, named by its usual extension.
type Format string

// The formats.
const (
	Vortex       Format = "vortex"
	VortexStream Format = "vortex-ipc"
	Parquet      Format = "parquet"
	// Arrow is an Arrow IPC file. An IPC stream reads as one too.
	Arrow       Format = "arrow"
	ArrowStream Format = "arrows"
	CSV         Format = "csv"
	TSV         Format = "tsv"
	JSONLines   Format = "jsonl"
	// Table is aligned text for people. It has no extension, and cannot be read.
	Table Format = "table"
)

// FormatOf returns the format that a file's extension names, in any case.
func FormatOf(path string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); f {
	case Vortex, VortexStream, Parquet, Arrow, ArrowStream, CSV, TSV, JSONLines:
		return f, nil
	case "feather":
		return Arrow, nil
	case "ndjson":
		return JSONLines, nil
	}
	return "", format.Invalidf(
		"cannot tell the format of %q: name it .vortex, .vortex-ipc, .parquet, .arrow, .csv, .tsv or .jsonl", filepath.Base(path))
}
