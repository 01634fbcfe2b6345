package command

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/text"
)

// textFlags say how CSV, TSV and JSON Lines are read and written.
type textFlags struct {
	schema                        []string
	dateOrder, delimiter, decimal string
	skipLines                     int
	noHeader                      bool
	write                         text.WriteOptions
	given                         func(flag string) bool
}

func addTextWriteFlags(cmd *cobra.Command, o *text.WriteOptions) {
	cmd.Flags().StringVar(&o.Null, "null", "", "CSV: the `TEXT` of a null, in place of an empty cell")
	cmd.Flags().BoolVar(&o.EscapeFormulas, "escape-formulas", false, "CSV output: put ' before text that a spreadsheet would run as a formula")
}

func (f *textFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.schema, "schema", nil, "text input: the `TYPES` of some columns, as in 'zip:utf8,price:decimal(9,2)?'")
	flags.StringVar(&f.dateOrder, "date-order", "", "text input: the `ORDER` of dates such as 03/04/2024, dmy or mdy")
	flags.StringVar(&f.delimiter, "delimiter", "", "CSV input: the `CHARACTER` between cells, or tab")
	flags.StringVar(&f.decimal, "decimal", "", "CSV input: the decimal `MARK`, . or ,")
	flags.IntVar(&f.skipLines, "skip-lines", 0, "CSV input: the header comes after `N` lines")
	flags.BoolVar(&f.noHeader, "no-header", false, "CSV input: the first row has values, not names")
	addTextWriteFlags(cmd, &f.write)
	completeFlag(cmd, "date-order", string(text.DayFirst), string(text.MonthFirst))
	standsFor(flags, "schema", "ReadOptions.Schema")
	standsFor(flags, "date-order", "ReadOptions.DateOrder")
	standsFor(flags, "delimiter", "ReadOptions.Delimiter")
	standsFor(flags, "decimal", "ReadOptions.DecimalMark")
	standsFor(flags, "skip-lines", "ReadOptions.SkipLines")
	standsFor(flags, "no-header", "ReadOptions.NoHeader")
	f.given = flags.Changed
}

func (f *textFlags) readOptions() (o text.ReadOptions, err error) {
	o = text.ReadOptions{DateOrder: text.DateOrder(f.dateOrder), NoHeader: f.noHeader, Null: f.write.Null}
	if o.Schema, err = text.ParseSchema(strings.Join(f.schema, ",")); err != nil {
		return o, usagef("--schema: %w", err)
	}
	if f.delimiter == "tab" || f.delimiter == `\t` {
		f.delimiter = "\t"
	}
	if len(f.delimiter) > 1 || len(f.decimal) > 1 {
		return o, usagef("--delimiter and --decimal take one ASCII character")
	}
	o.Delimiter, o.DecimalMark = firstByte(f.delimiter), firstByte(f.decimal)
	if f.given("skip-lines") {
		o.SkipLines = &f.skipLines
	}
	if err := o.Validate(); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

func firstByte(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}
