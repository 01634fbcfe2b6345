package reader

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/file/container"
)

func init() {
	container.SourceOf = func(file any) container.Source {
		f := file.(*File)
		return container.Source{Footer: f.footer.parsed, Read: f.readStored}
	}
}

func (f *File) readStored(x *array.Exec, segment uint32) ([]byte, error) {
	span := f.footer.parsed.Segments[segment]
	room, err := x.Alloc(span.Length, 1)
	if err != nil {
		return nil, err
	}
	data, err := f.load(x.Context(), room, span.Offset, span.Length, new(usage))
	if err != nil {
		return nil, err
	}
	return data, f.check(span, data)
}
