package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/arrowipc"
	"github.com/vortex/vortex/plugins/remote/internal/pb"
	"github.com/vortex/vortex/registry"
)

// builtIn resolves the types within a served type's storage, where no caller's registry is at hand.
var builtIn = sync.OnceValue(plugins.Default)

// unbounded returns the Exec of a call that is given none. The program's own timeout still holds.
func unbounded() *array.Exec { return array.NewExec(context.Background(), format.Limits{}) }

func (c *client) addTypes(p *registry.Plugin) {
	for _, id := range c.description.GetTypes() {
		p.ExtTypes = append(p.ExtTypes, registry.ExtType{
			ID: format.ExtID(id),
			Read: func(metadata []byte, stored dtype.DType) (dtype.ExtType, error) {
				storage, err := c.style().WriteType(stored)
				if err != nil {
					return nil, err
				}
				t, err := c.declare(&pb.TypeRequest{Id: id, Metadata: metadata, Storage: storage})
				if t == nil && err == nil {
					err = c.badReply("Declare", errors.New("it gives no type"))
				}
				return t, err
			},
			Parse: func(spelled string) (dtype.ExtType, error) {
				return c.declare(&pb.TypeRequest{Id: id, Spelled: spelled})
			},
		})
	}
}

// typeCache spares a call for each column of each file.
type typeCache struct {
	mu    sync.Mutex
	types map[string]dtype.ExtType
}

func (c *typeCache) get(key string, find func() (dtype.ExtType, error)) (dtype.ExtType, error) {
	const mostTypes = 1024
	c.mu.Lock()
	defer c.mu.Unlock()
	if t, ok := c.types[key]; ok {
		return t, nil
	}
	if c.types == nil || len(c.types) >= mostTypes {
		c.types = map[string]dtype.ExtType{}
	}
	t, err := find()
	if err == nil {
		c.types[key] = t
	}
	return t, err
}

// declare returns the type that a request describes, or nil if the program does not know its spelling.
func (c *client) declare(request *pb.TypeRequest) (dtype.ExtType, error) {
	key := fmt.Sprintf("%q%q%q%q", request.GetId(), request.GetMetadata(), request.GetStorage(), request.GetSpelled())
	return c.knownTypes.get(key, func() (dtype.ExtType, error) {
		declared := &pb.Declaration{}
		if err := c.once(unbounded(), "Types/Declare", request, declared); err != nil || declared.GetName() == "" {
			return nil, err
		}
		storage, err := arrowipc.ReadType(builtIn(), declared.GetStorage())
		if name := declared.GetName(); err == nil && (len(name) > 1024 || strings.ContainsFunc(name, unicode.IsControl)) {
			err = fmt.Errorf("the name %.80q is too long, or has a control character", name)
		}
		if err != nil {
			return nil, c.badReply("Declare", err)
		}
		t := &servedType{c, request.GetId(), declared, storage.AsNonNullable()}
		switch {
		case declared.GetHasText() && declared.GetChecks():
			return struct {
				*servedType
				servedText
				servedCheck
			}{t, servedText{t}, servedCheck{t}}, nil
		case declared.GetHasText():
			return struct {
				*servedType
				servedText
			}{t, servedText{t}}, nil
		case declared.GetChecks():
			return struct {
				*servedType
				servedCheck
			}{t, servedCheck{t}}, nil
		}
		return t, nil
	})
}

// servedType is an extension type as a program has declared it.
type servedType struct {
	client   *client
	id       string
	declared *pb.Declaration
	storage  dtype.DType
}

func (t *servedType) ID() format.ExtID     { return format.ExtID(t.id) }
func (t *servedType) Metadata() []byte     { return t.declared.GetMetadata() }
func (t *servedType) Storage() dtype.DType { return t.storage }
func (*servedType) Validate() error        { return nil }
func (t *servedType) String() string       { return t.declared.GetName() }

func (t *servedType) Claims() (claims dtype.Claims) {
	if t.declared.GetEquality() {
		claims |= dtype.Equality
	}
	if t.declared.GetOrder() {
		claims |= dtype.Order
	}
	return claims
}

// send makes a call about some values, and returns those of the reply.
func (t *servedType) send(x *array.Exec, method string, a array.Array) ([]byte, error) {
	reply := &pb.Values{}
	err := t.client.withValues(x, "Types/"+method, a, func(values []byte) proto.Message {
		return &pb.TypeValues{Id: t.id, Metadata: t.Metadata(), Storage: t.declared.GetStorage(), Values: values}
	}, reply)
	return reply.GetValues(), err
}

// convert has the program turn each row of a into a value of dt.
func (t *servedType) convert(x *array.Exec, method string, a array.Array, dt dtype.DType) (array.Array, error) {
	stream, err := t.send(x, method, a)
	if err != nil {
		return nil, err
	}
	converted, err := t.client.values(x, method, stream, dt.WithNullable(a.DType().Nullable()), a.Len())
	if err != nil {
		return nil, err
	}
	before, err1 := array.DecodeValidity(x, a, array.All(a))
	after, err2 := array.DecodeValidity(x, converted, array.All(a))
	if before.NullCount() != after.NullCount() || before.And(after).NullCount() != before.NullCount() {
		err = t.client.badReply(method, errors.New("the nulls have moved"))
	}
	return converted, cmp.Or(err1, err2, err)
}

// convertOne applies a conversion of arrays to one value.
func convertOne(v scalar.Scalar, convert func(*array.Exec, array.Array) (array.Array, error)) (scalar.Scalar, error) {
	x := unbounded()
	defer x.Release()
	converted, err := convert(x, builder.NewConstant(v, 1))
	if err != nil {
		return scalar.Scalar{}, err
	}
	return array.ScalarAt(x, converted, 0)
}

// servedText makes a served type an [array.Formatter] and an [array.Parser].
type servedText struct{ of *servedType }

func (s servedText) FormatValues(x *array.Exec, storage array.Array) (array.Array, error) {
	return s.of.convert(x, "Print", storage, dtype.UTF8())
}

func (s servedText) ParseValues(x *array.Exec, texts array.Array) (array.Array, error) {
	return s.of.convert(x, "Parse", texts, s.of.storage)
}

// FormatValue cannot fail, so it prints the failure.
func (s servedText) FormatValue(storage scalar.Scalar) string {
	text, err := convertOne(storage, s.FormatValues)
	if err != nil {
		return fmt.Sprintf("%s (%v)", storage, err)
	}
	return text.Text()
}

func (s servedText) ParseValue(text string) (scalar.Scalar, error) {
	v, err := scalar.UTF8(text)
	if err != nil {
		return v, err
	}
	return convertOne(v, s.ParseValues)
}

// servedCheck makes a served type an [array.Checker].
type servedCheck struct{ of *servedType }

func (s servedCheck) CheckValues(x *array.Exec, storage array.Array) error {
	_, err := s.of.send(x, "Check", storage)
	return err
}

func (s servedCheck) CheckValue(storage scalar.Scalar) error {
	return s.CheckValues(unbounded(), builder.NewConstant(storage, 1))
}
