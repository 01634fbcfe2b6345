// Package index is the contract for indexes: bytes beside a column from which a scan
// learns which rows cannot pass a filter, before it fetches any of them.
//
// An index is stored where other readers never look, and a reader without its plugin
// gives the same rows. It comes in parts of about a million rows, each built and probed alone.
package index

import (
	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/support/safely"
)

// NewBuilderFunc starts one part of an index of a column of dt. It refuses a dtype that it cannot index.
type NewBuilderFunc func(dt dtype.DType) (Builder, error)

// Builder builds one part of an index. One goroutine uses it at a time.
type Builder interface {
	// Add takes the next rows, fully decoded, which all lie in the given zone. Zones count from 0 within
	// the part, and a zone may come in several calls. Nothing of a may be kept.
	Add(x *array.Exec, zone int, a array.Array) error
	// Finish returns the bytes to store. Equal rows must give equal bytes.
	Finish(x *array.Exec) ([]byte, error)
}

// ProbeFunc returns those of rows, which count from the start of the part, that may satisfy c. It never drops
// one that does: a condition that it does not understand leaves rows as they are. Its input may be damaged,
// and many goroutines call it at once. layout.KeepZones turns an answer for each zone into rows.
type ProbeFunc func(x *array.Exec, part *Part, c *expr.Condition, rows array.Rows) (array.Rows, error)

// Part is one stored part of an index.
type Part struct {
	// DType is that of the column.
	DType dtype.DType
	// Rows is how many the part covers, and ZoneRows how many are in each zone but the last.
	Rows, ZoneRows int
	// Size is the length of what the builder returned.
	Size int
	// Read fetches and verifies the bytes from start up to end, and fails if they are out of bounds. It
	// costs about as much for one byte as for 4 KiB. The last 1 KiB comes with the first call, so that
	// is the place for a header. It is safe for concurrent use.
	Read func(start, end int) ([]byte, error)
}

// Zones returns the number of zones.
func (p *Part) Zones() int { return (p.Rows + p.ZoneRows - 1) / p.ZoneRows }

// Span is the bytes of a part from Start up to End.
type Span struct{ Start, End int }

// ReadAll is Read of several spans at once, which over a network takes about as long as one.
func (p *Part) ReadAll(spans []Span) ([][]byte, error) {
	const atOnce = 16
	fetched := make([][]byte, len(spans))
	var reads errgroup.Group
	reads.SetLimit(atOnce)
	for i, span := range spans {
		read := func() error {
			return safely.Do(func() (err error) {
				fetched[i], err = p.Read(span.Start, span.End)
				return err
			})
		}
		if len(spans) == 1 {
			return fetched, read()
		}
		reads.Go(read)
	}
	return fetched, reads.Wait()
}
