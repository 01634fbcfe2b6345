package inspect

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
)

// problem returns what to say of a part that cannot be read, and remembers the first damage.
func (t *treeBuilder) problem(err error) []string {
	if unknown, ok := errors.AsType[*format.UnknownIDError](err); ok {
		return []string{"(no plugin reads " + unknown.ID + ")"}
	}
	if locked, ok := errors.AsType[*encrypted.KeyError](err); ok {
		return []string{fmt.Sprintf("(needs key %q)", locked.KeyID)}
	}
	if t.damage == nil {
		t.damage = err
	}
	return []string{"(" + err.Error() + ")"}
}

// segment returns the item of segment i of a node, which is read only if it comes to be shown.
func (t *treeBuilder) segment(n *layout.Node, i int, o *outline, path []int) *item {
	it := &item{shape: o.shape()}
	it.addIDs(o)
	it.read = func(ctx context.Context) *item {
		if _, err := n.Layout(); err != nil || n.Stored.ID != flatID {
			return stored(o)
		}
		held, err := t.readArray(ctx, n, i, path)
		if err == nil {
			return held
		}
		held = stored(o)
		// Scans do without statistics that they cannot read.
		if n.Role != layout.Index || errors.Is(err, format.ErrChecksum) {
			held.details = append(held.details, t.problem(err)...)
		}
		return held
	}
	return it
}

func (t *treeBuilder) readArray(ctx context.Context, n *layout.Node, i int, path []int) (it *item, err error) {
	tree, err := t.file.ReadTree(ctx, n, i)
	if err != nil {
		return nil, err
	}
	r := newRecorder(t.file)
	err = safely.Do(func() error {
		a, err := wire.Read(array.NewExec(ctx, format.Limits{}), r, tree, n.DType, n.Len())
		if err == nil {
			it = r.held(a, path)
		}
		return format.Stored(err)
	})
	return it, err
}

// stored returns the item of nodes that no plugin has given a meaning.
func stored(o *outline) *item {
	it := &item{kind: "[" + string(o.id) + "]", details: []string{sizeText(o.size)}}
	for _, child := range o.children {
		it.children = append(it.children, stored(child))
	}
	return it
}

// origin is the stored node that an array was read from.
type origin struct {
	id format.WireID
	// bytes are those of the node's metadata and buffers, and of its descendants'.
	bytes    int64
	buffer   []byte
	children []array.Child
}

// recorder is a resolver that notes the origin of each array that its plugins read.
type recorder struct {
	wire.Resolver
	origins map[array.Array]*origin
	current *origin
}

func newRecorder(file *reader.File) *recorder {
	return &recorder{Resolver: file, origins: map[array.Array]*origin{}, current: new(origin)}
}

func (r *recorder) ArrayReader(id format.WireID) (wire.ReadFunc, error) {
	read, err := r.Resolver.ArrayReader(id)
	return func(x *array.Exec, n *wire.Node) (array.Array, error) {
		parent, o := r.current, &origin{id: id, bytes: int64(len(n.Metadata))}
		for i := range n.NumBuffers() {
			o.buffer, _ = n.Ranged(i).InMemory()
			o.bytes += int64(n.Ranged(i).Len())
		}
		r.current = o
		a, err := read(x, n)
		r.current = parent
		if err == nil && isKey(a) {
			r.origins[a] = o
			parent.bytes += o.bytes
			parent.children = append(parent.children, array.Child{Name: storedName(a), Array: a})
		}
		return a, err
	}, err
}

// storedName names the child of an array that has not kept it. Plain bools can there be nothing but a validity.
func storedName(child array.Array) string {
	if child.DType().Equal(dtype.Bool()) {
		return "validity"
	}
	return "stored child"
}

func isKey(a array.Array) bool { return a != nil && reflect.ValueOf(a).Comparable() }

// held returns the item of an array in memory.
func (r *recorder) held(a array.Array, path []int) *item {
	var o *origin
	if isKey(a) {
		o = r.origins[a]
	}
	it := &item{kind: string(a.Encoding()), details: []string{typeText(a.DType()), count(a.Len(), "row")}}
	var children []array.Child
	if o != nil {
		it.kind, children = it.kind+" ["+string(o.id)+"]", o.children
		it.details = append(it.details, sizeText(o.bytes))
	}
	if parent, ok := a.(array.Parent); ok {
		children = parent.Children()
	}
	if table, ok := a.(*array.Struct); ok && len(path) > 0 {
		children, path = []array.Child{{Name: a.DType().Fields()[path[0]].Name, Array: table.Fields()[path[0]]}}, path[1:]
	}
	for _, child := range children {
		if child.Array != nil {
			under := r.held(child.Array, path)
			under.name = child.Name
			it.children = append(it.children, under)
		}
	}
	if decimal, ok := a.(*array.Decimal); ok {
		it.details = append(it.details, fmt.Sprintf("as i%d", 8*decimal.DType().Width()))
	}
	if o != nil {
		it.details = append(it.details, describeCopy(a, o)...)
	}
	return it
}

// describeCopy says whether reading a decimal node has converted its values.
func describeCopy(a array.Array, o *origin) []string {
	if widen, ok := a.(*array.Widen); ok {
		a = widen.Child()
	}
	switch decimal, ok := a.(*array.Decimal); {
	case !ok || len(decimal.Data()) == 0 || len(o.buffer) == 0:
		return nil
	case &decimal.Data()[0] == &o.buffer[0]:
		return []string{"(buffer reused)"}
	}
	return []string{"(copied)"}
}
