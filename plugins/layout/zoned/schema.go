package zoned

import (
	"sync/atomic"

	"github.com/vortex/vortex/format/dtype"
)

// schema is what a layout's metadata says of its table of zones. The stride is zero if that cannot be read.
type schema struct {
	metadata string
	dt       dtype.DType

	stride    int
	columns   []column
	tableType dtype.DType
}

type parseFunc func(metadata []byte, dt dtype.DType) (stride int, columns []column, err error)

// schemas remembers the latest schema of each kind of column, since a wide table has many alike.
type schemas struct {
	parse  parseFunc
	latest [128]atomic.Pointer[schema]
}

func (s *schemas) of(metadata []byte, dt dtype.DType) *schema {
	// Equal extension types may belong to different registries, so only plain types are remembered.
	if dt.HasStorage() || dt.Width() == 0 && !dt.IsBytes() {
		return s.read(metadata, dt)
	}
	slot := &s.latest[(int(dt.Kind())*33+dt.Width()*7+len(metadata))%len(s.latest)]
	found := slot.Load()
	if found == nil || found.metadata != string(metadata) || !found.dt.Equal(dt) {
		found = s.read(metadata, dt)
		slot.Store(found)
	}
	return found
}

func (s *schemas) read(metadata []byte, dt dtype.DType) *schema {
	stride, columns, err := s.parse(metadata, dt)
	if err != nil {
		stride, columns = 0, nil
	}
	return &schema{string(metadata), dt, stride, columns, tableType(columns)}
}
