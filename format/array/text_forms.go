package array

import "github.com/vortex/vortex/format/scalar"

// Formatter is a [scalar.Formatter] that prints many values faster than one by one, or that can fail.
type Formatter interface {
	scalar.Formatter
	// FormatValues returns the text of each row of storage, with nulls where it has them.
	FormatValues(x *Exec, storage Array) (texts Array, err error)
}

// Parser is a [scalar.Parser] that reads many values faster than one by one.
type Parser interface {
	scalar.Parser
	// ParseValues returns the storage value that each text spells, with nulls where the texts have them.
	ParseValues(x *Exec, texts Array) (storage Array, err error)
}
