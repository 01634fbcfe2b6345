package inspect

import (
	"context"
	"fmt"

	"github.com/vortex/vortex/reader"
)

// SummarizeUnion is [Summarize] for the files of a table together. Its needs are those of reading them all.
func SummarizeUnion(ctx context.Context, table *reader.Union) (*Summary, error) {
	all := newSummary(table.DType())
	all.Checksums = true
	used := make([]usage, len(all.Columns))
	var needs requirements
	for member, err := range table.Members(ctx) {
		if err != nil {
			return nil, err
		}
		c, err := takeCensus(ctx, member.File)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", member.Name, err)
		}
		all.Files++
		all.addFile(member.File, c)
		needs.addFile(member.File, c)
		for i, f := range columnsOf(member.File.DType()) {
			if at, found := table.DType().LookupField(f.Name); found {
				used[at].add(c.columns[i])
			} else if len(used) == len(c.columns) {
				used[i].add(c.columns[i])
			}
		}
	}
	all.finish(used)
	all.Needs = needs.find(table.Registry(), all)
	return all, nil
}
