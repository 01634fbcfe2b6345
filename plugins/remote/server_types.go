package remote

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/values/textform"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
)

// readType returns the type of an ID, from what a file stores of it.
func (s *server) readType(id string, metadata, storage []byte) (dtype.DType, error) {
	stored, err := arrowipc.ReadType(s.Registry, storage)
	if err != nil {
		return stored, err
	}
	plugin, ok := s.Registry.ExtType(format.ExtID(id))
	if !ok {
		return stored, format.Unsupportedf("the type %s", id)
	}
	t, err := plugin.Read(slices.Clone(metadata), stored.AsNonNullable())
	if err != nil {
		return stored, format.Invalidf("%w", err)
	}
	return dtype.Extension(t)
}

func (s *server) declare(_ *array.Exec, request *pb.TypeRequest) (_ proto.Message, err error) {
	var dt dtype.DType
	if request.GetSpelled() == "" {
		dt, err = s.readType(request.GetId(), request.GetMetadata(), request.GetStorage())
	} else {
		dt, _, err = s.Registry.NamedType(request.GetSpelled())
	}
	t := dt.Ext()
	if err != nil || t == nil || string(t.ID()) != request.GetId() {
		return &pb.Declaration{}, err
	}
	_, hasText := t.(scalar.Formatter)
	_, checks := t.(scalar.Checker)
	storage, err := replyStyle.WriteType(dt.Storage())
	return &pb.Declaration{
		Name: t.String(), Metadata: t.Metadata(), Storage: storage, HasText: hasText, Checks: checks,
		Equality: t.Claims()&dtype.Equality != 0, Order: t.Claims()&dtype.Order != 0,
	}, err
}

// aboutValues returns the method that answers with what convert makes of a request's values, which may be nothing.
func (s *server) aboutValues(convert func(x *array.Exec, dt dtype.DType, a array.Array) (array.Array, error)) method {
	return unary(func(x *array.Exec, request *pb.TypeValues) (proto.Message, error) {
		dt, err := s.readType(request.GetId(), request.GetMetadata(), request.GetStorage())
		if err != nil {
			return nil, err
		}
		a, err := readValues(x, s.Registry, request.GetValues())
		if err != nil {
			return nil, err
		}
		converted, err := convert(x, dt.WithNullable(a.DType().Nullable()), a)
		if converted == nil || err != nil {
			return &pb.Values{}, err
		}
		values, err := replyStyle.WriteValues(x, converted)
		return &pb.Values{Values: values}, err
	})
}

func printValues(x *array.Exec, dt dtype.DType, storage array.Array) (array.Array, error) {
	wrapped, err := array.TrustedWrap(dt, storage)
	if err != nil {
		return nil, err
	}
	return textform.Print(x, wrapped)
}

func parseValues(x *array.Exec, dt dtype.DType, texts array.Array) (array.Array, error) {
	parsed, err := textform.Parse(x, dt, texts)
	if err != nil {
		return nil, err
	}
	return parsed.Storage(), nil
}

func checkValues(x *array.Exec, dt dtype.DType, storage array.Array) (array.Array, error) {
	_, err := array.Wrap(x, dt, storage)
	return nil, err
}
