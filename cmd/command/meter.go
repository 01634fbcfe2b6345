package command

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// meter counts what a command reads.
type meter struct {
	bytes, reads atomic.Int64
	// size is that of all the files, which is not all there is to read if unsized is set.
	size    atomic.Int64
	unsized atomic.Bool
}

func (m *meter) count(bytes int) {
	m.bytes.Add(int64(bytes))
	m.reads.Add(1)
}

// watch returns the source to read in place of the given one.
func (m *meter) watch(source reader.Source) meteredSource {
	m.size.Add(source.Size())
	return meteredSource{source, m}
}

type meteredSource struct {
	reader.Source
	meter *meter
}

func (s meteredSource) ReadRange(ctx context.Context, p []byte, offset int64) error {
	s.meter.count(len(p))
	return s.Source.ReadRange(ctx, p, offset)
}

func (s meteredSource) IO() reader.IOSettings {
	if tuned, ok := s.Source.(reader.TunedSource); ok {
		return tuned.IO()
	}
	return reader.Disk()
}

type meteredStore struct {
	dataset.Store
	meter *meter
}

func (s meteredStore) Open(ctx context.Context, key string) (dataset.Object, error) {
	object, err := s.Store.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	return meteredObject{s.meter.watch(object), object.Version()}, nil
}

type meteredObject struct {
	meteredSource
	version string
}

func (o meteredObject) Version() string { return o.version }

type meteredPipe struct {
	r     io.Reader
	meter *meter
}

func (p meteredPipe) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.meter.count(n)
	return n, err
}
