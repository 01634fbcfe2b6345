package convert

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// byFile is a table that can be gone through file by file.
type byFile interface {
	Members(ctx context.Context, opts ...reader.ScanOption) iter.Seq2[reader.Member, error]
}

// copySegments copies each Vortex file whose rows are all selected, and rewrites the others. It
// writes nothing, and returns false, if the input or the selection does not go file by file.
func (in *Input) copySegments(ctx context.Context, out *writer.Writer) (bool, error) {
	table, ok := in.scanner.(byFile)
	if !ok || len(in.secret) > 0 {
		return false, nil
	}
	begun := false
	for member, err := range table.Members(ctx, in.selection...) {
		if !begun && errors.Is(err, format.ErrUnsupported) {
			return false, nil
		}
		begun = true
		if err == nil {
			err = in.copyMember(ctx, out, member)
		}
		if err != nil {
			return true, err
		}
	}
	return true, nil
}

func (in *Input) copyMember(ctx context.Context, out *writer.Writer, member reader.Member) error {
	if in.mayCopy(member) && !hasConstant(member, in.dt) && out.CanCopy(member.File) == nil {
		return out.Copy(member.File)
	}
	alone := *in
	alone.scanner = member.Table
	return alone.writeAsRead(ctx, out, in.scanner == Scanner(member.Table))
}

// mayCopy reports whether the output is to have a file's rows just as they are stored.
func (in *Input) mayCopy(member reader.Member) bool {
	decrypts := in.options.Decrypt && len(member.File.EncryptedColumns()) > 0
	return member.Whole && !decrypts
}

// hasConstant reports whether the name of a folder stands for one of the columns, in place of any in the file.
func hasConstant(member reader.Member, dt dtype.DType) bool {
	return slices.ContainsFunc(member.Constants.DType().Fields(), func(f dtype.Field) bool {
		_, wanted := dt.LookupField(f.Name)
		return wanted
	})
}
