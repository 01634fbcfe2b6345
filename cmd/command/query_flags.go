package command

import (
	"errors"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// queryFlags compute, group and order rows.
func queryFlags(cmd *cobra.Command) optionsFunc[reader.ScanOption] {
	flags := cmd.Flags()
	flags.StringArray("select", nil, "compute these columns, as in \"service, count(*) AS n\" (`EXPRESSIONS`)")
	flags.StringArray("group-by", nil, "make a row for each combination of these `EXPRESSIONS`")
	flags.StringArray("order-by", nil, "sort by these `KEYS`, as in \"n DESC, service\"")
	memory := new(byteSize)
	flags.Var(memory, "memory", "hold about `SIZE`, such as 256MiB, for sorting, grouping and open files; the rest spills")

	return func(*pluginSet) (options []reader.ScanOption, _ error) {
		if flags.Changed("select") {
			items, err := expr.ParseSelect(joined(cmd, "select"))
			if err != nil {
				return nil, usagef("--%w", err)
			}
			options = append(options, reader.Select(items...))
		}
		if flags.Changed("group-by") {
			keys, err := expr.ParseList(joined(cmd, "group-by"))
			if err != nil {
				return nil, usagef("--group-by: %w", err)
			}
			options = append(options, reader.GroupBy(keys...))
		}
		if flags.Changed("order-by") {
			keys, err := expr.ParseOrder(joined(cmd, "order-by"))
			if err != nil {
				return nil, usagef("--order-by: %w", err)
			}
			options = append(options, reader.OrderBy(keys...))
		}
		if *memory == 0 {
			return options, nil
		}
		limitGarbage(int64(*memory))
		if len(options) > 0 {
			options = append(options, reader.Memory(memoryShare(cmd)))
		}
		return options, nil
	}
}

// joined returns the lists of a flag that may be repeated as one list.
func joined(cmd *cobra.Command, flag string) string {
	lists, _ := cmd.Flags().GetStringArray(flag)
	return strings.Join(lists, ", ")
}

// memoryShare returns --memory, or 0. Sorting or grouping and a folder of open files each get half.
func memoryShare(cmd *cobra.Command) int {
	given := cmd.Flags().Changed
	memory := int(min(int64(*cmd.Flags().Lookup("memory").Value.(*byteSize)), math.MaxInt))
	if (given("order-by") || given("group-by")) && (given("partition-by") || given("file-size")) {
		return (memory + 1) / 2
	}
	return memory
}

// limitGarbage has the collector keep the heap near a budget, unless GOMEMLIMIT is set.
func limitGarbage(budget int64) {
	const besides = 160 << 20 // what reading and writing hold
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(budget + besides)
	}
}

// orderFlag has a Vortex file record the order of --order-by.
func orderFlag(cmd *cobra.Command) optionsFunc[writer.Option] {
	return func(*pluginSet) ([]writer.Option, error) {
		if keys, err := expr.ParseOrder(joined(cmd, "order-by")); err == nil {
			return []writer.Option{writer.RecordOrder(keys...)}, nil
		}
		return nil, nil // there is no such flag, or queryFlags reports it
	}
}

// byteSize is a flag such as 256MiB or 1.5GB.
type byteSize int64

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
}

func (s *byteSize) Set(text string) error {
	unit := strings.TrimLeft(text, "0123456789. ")
	count, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, unit)), 64)
	size := count * sizeUnits[strings.ToLower(unit)]
	if err != nil || size < 1 || size > 1<<60 {
		return errors.New("write a size such as 256MiB or 1GB")
	}
	*s = byteSize(size)
	return nil
}

func (s *byteSize) String() string { return strconv.FormatInt(int64(*s), 10) }
func (*byteSize) Type() string     { return "size" }
