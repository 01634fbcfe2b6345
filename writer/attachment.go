package writer

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/file/container"
)

// Attach stores a copy of data in the file under a name that it does not have yet. Unlike metadata, an
// attachment is invisible to other readers and is not carried into a file that is converted from
// this one, so it suits what is true of these very bytes. Names that start with "vortexgo." are ours.
func (w *Writer) Attach(name string, data []byte) error {
	return w.run(func() error { return w.attach(name, slices.Clone(data)) })
}

// attach keeps data.
func (w *Writer) attach(name string, data []byte) error {
	if w.hasAttachment(name) {
		return format.Invalidf("the file already has an attachment %q", name)
	}
	handle, err := w.pipeline.submitBytes(data, &job{column: new(column), kind: kindAside})
	w.appendix.Attachments = append(w.appendix.Attachments, container.Attachment{Name: name, Segment: handle})
	return err
}

func (w *Writer) hasAttachment(name string) bool {
	return slices.ContainsFunc(w.appendix.Attachments, func(a container.Attachment) bool { return a.Name == name })
}
