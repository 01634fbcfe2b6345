package reader

import (
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/internal/file/container"
)

// AttachmentNames returns the names of the file's attachments.
func (f *File) AttachmentNames() (names []string) {
	for _, a := range f.footer.parsed.Attachments {
		names = append(names, a.Name)
	}
	return names
}

// Attachment returns the bytes that were attached to the file under a name, or nil if there are none.
func (f *File) Attachment(ctx context.Context, name string) ([]byte, error) {
	parsed := f.footer.parsed
	i := slices.IndexFunc(parsed.Attachments, func(a container.Attachment) bool { return a.Name == name })
	if i < 0 {
		return nil, nil
	}
	data, err := f.readValue(ctx, parsed.Segments[parsed.Attachments[i].Segment])
	if err != nil {
		return nil, fmt.Errorf("attachment %q: %w", name, err)
	}
	return data, nil
}
