package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/compat/text"
)

// textFlags say how CSV, TSV and JSON are read and written.
type textFlags struct {
	schema                                          []string
	dateOrder                                       string
	delimiter, outDelimiter, decimal, quote, escape character
	skipLines                                       int
	read                                            text.ReadOptions
	write                                           text.WriteOptions
	given                                           func(flag string) bool
}

func (f *textFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.schema, "schema", nil, "the `TYPES` of some columns of the input, as in 'zip:utf8,price:decimal(9,2)?'")
	flags.StringVar(&f.read.Charset, "charset", "", "text input: the `NAME` of its encoding, as in latin1 or shift_jis")
	flags.StringVar(&f.dateOrder, "date-order", "", "text input: the `ORDER` of dates such as 03/04/2024, dmy or mdy")
	flags.Var(&f.delimiter, "delimiter", "CSV: the `CHARACTER` between cells, or tab; of the input if that is CSV")
	flags.Var(&f.quote, "quote", "CSV input: the `CHARACTER` around cells, or none")
	flags.Var(&f.escape, "escape", "CSV input: the `CHARACTER` before a quote or a delimiter that is meant as text")
	flags.Var(&f.decimal, "decimal", "CSV input: the decimal `MARK`, . or ,")
	flags.IntVar(&f.skipLines, "skip-lines", 0, "CSV input: the header comes after `N` lines")
	flags.BoolVar(&f.read.NoHeader, "no-header", false, "CSV input: the first row has values, not names")
	flags.BoolVar(&f.read.KeepEmptyRows, "keep-empty-rows", false, "CSV input: a row of empty cells is a row of nulls")
	flags.StringVar(&f.write.Null, "null", "", "CSV: the `TEXT` of a null, in place of an empty cell")
	onlyFor(flags, textInput, "charset", "date-order")
	onlyFor(flags, delimitedInput, "delimiter", "quote", "escape", "decimal", "skip-lines", "no-header", "keep-empty-rows", "null")
	for flag, option := range map[string]string{
		"schema": "Schema", "charset": "Charset", "date-order": "DateOrder", "delimiter": "Delimiter", "quote": "Quote",
		"escape": "Escape", "decimal": "DecimalMark", "skip-lines": "SkipLines", "no-header": "NoHeader", "keep-empty-rows": "KeepEmptyRows",
	} {
		standsFor(flags, flag, "ReadOptions."+option)
	}
	completeFlag(cmd, "date-order", string(text.DayFirst), string(text.MonthFirst))
	f.given = flags.Changed
}

func (f *textFlags) addOutputTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.outDelimiter, "output-delimiter", "CSV output: the `CHARACTER` between cells, or tab")
	flags.BoolVar(&f.write.EscapeFormulas, "escape-formulas", false, "CSV output: put ' before text that a spreadsheet would run as a formula")
	onlyFor(flags, delimitedOutput, "delimiter", "output-delimiter", "null", "escape-formulas")
}

// apply sets the options for inputs of the given formats.
func (f *textFlags) apply(o *convert.Options, formats []convert.Format) (err error) {
	read := f.read
	read.DateOrder, read.Null = text.DateOrder(f.dateOrder), f.write.Null
	read.Delimiter, read.DecimalMark, read.Escape = byte(f.delimiter), byte(f.decimal), byte(f.escape)
	read.Quote, read.NoQuotes = byte(f.quote), f.given("quote") && f.quote == 0
	if f.given("skip-lines") {
		read.SkipLines = &f.skipLines
	}
	if read.Schema, err = text.ParseSchemaWith(o.Registry, strings.Join(f.schema, ",")); err != nil {
		return usagef("--schema: %w", err)
	}
	if err := read.Validate(); err != nil {
		return usageError{err}
	}
	o.ReadText, o.WriteText, o.Cast = read, f.write, read.Schema
	o.WriteText.Delimiter = byte(f.outDelimiter)
	if !slices.ContainsFunc(formats, isDelimited) {
		o.WriteText.Delimiter = byte(cmp.Or(f.outDelimiter, f.delimiter))
	}
	return nil
}

// character is a flag that takes one ASCII character, or none.
type character byte

func (c *character) Set(s string) error {
	switch {
	case s == "tab" || s == `\t`:
		*c = '\t'
	case s == "none" || s == "":
		*c = 0
	case len(s) == 1:
		*c = character(s[0])
	default:
		return usagef("it takes one ASCII character")
	}
	return nil
}

func (c *character) String() string { return strings.Trim(string(rune(*c)), "\x00") }
func (*character) Type() string     { return "character" }
