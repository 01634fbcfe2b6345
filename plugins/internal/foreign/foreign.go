// Package foreign is the two ends of an encoding that runs outside the host: in another
// process, or in a WebAssembly module. [Plugin] makes an ordinary plugin of one, and [Server]
// makes one of an ordinary plugin. Packages remote and wasm carry the calls between them.
package foreign

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// Encodings is the calls that cross the boundary.
type Encodings interface {
	// Estimate answers as [registry.Scheme.Estimate] does.
	Estimate(x *array.Exec, in *Input) (int, error)
	// Encode returns a node whose children are plain values, or nil to decline.
	Encode(x *array.Exec, in *Input) (*wire.Parts, error)
	// Decode returns the chosen rows of a node.
	Decode(x *array.Exec, s *Stored) (array.Array, error)
}

// Input is values that are offered to a scheme.
type Input struct {
	Scheme string
	// Enabled is those of the IDs that the plugin writes which the writer's editions have.
	Enabled         []format.WireID
	Sample, Compact bool
	Values          array.Array
	// Target stays at the host. It is the writer's, and no other's.
	Target *registry.Target
}

// Stored is a node to decode. It comes from a file, so none of it can be trusted.
type Stored struct {
	ID       format.WireID
	Metadata []byte
	Buffers  []wire.Buffer
	DType    dtype.DType
	Len      int
	Children int
	Rows     array.Rows
	Child    ChildFunc
	// The rest stays at the host. Registry is the one that the node is read with, and
	// File is equal for two nodes only if they are of one file.
	Registry *registry.Registry
	File     any
}

// Need asks for some rows of a child, which is Len values of DType.
type Need struct {
	Index int
	DType dtype.DType
	Len   int
	Rows  array.Rows
}

// ChildFunc returns what is needed of a child.
type ChildFunc func(x *array.Exec, need Need) (array.Array, error)

// mostAsks is how often one call may ask for a child: twice for some rows, and then for all.
const mostAsks = 3

// Asks holds one call of Decode to what it may ask for.
type Asks map[int]int

// Add counts a need, and reports one that breaks the rules.
func (a Asks) Add(s *Stored, need Need) error {
	a[need.Index]++
	switch {
	case need.Index < 0 || need.Index >= s.Children:
		return fmt.Errorf("it asks for child %d of %d", need.Index, s.Children)
	case a[need.Index] > mostAsks:
		return fmt.Errorf("it asks for a child more than %d times", mostAsks)
	}
	return nil
}

// Count turns a length from outside into one that sums and small multiples of cannot overflow.
func Count(n uint64) int { return int(min(n, math.MaxInt/4)) }

// AppendRows appends the start and the end of each run of rows, as little-endian u64.
func AppendRows(dst []byte, rows array.Rows) []byte {
	for start, end := range rows.Runs() {
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, uint64(start)), uint64(end))
	}
	return dst
}

// ParseRows reads what [AppendRows] wrote of the rows of an array of n.
func ParseRows(x *array.Exec, runs []byte, n int) (array.Rows, error) {
	const runLen = 16
	if len(runs)%runLen != 0 {
		return array.Rows{}, errors.New("the rows are not pairs of numbers")
	}
	var list []int
	reached := 0
	for run := range slices.Chunk(runs, runLen) {
		start, end := Count(binary.LittleEndian.Uint64(run)), Count(binary.LittleEndian.Uint64(run[8:]))
		if start < reached || end < start || end > n {
			return array.Rows{}, fmt.Errorf("rows %d to %d are out of order, or past %d", start, end, n)
		}
		if len(runs) == runLen {
			return array.Range(start, end), nil
		}
		if err := x.Reserve(end-start, 8); err != nil {
			return array.Rows{}, err
		}
		for reached = start; reached < end; reached++ {
			list = append(list, reached)
		}
	}
	return array.Positions(list)
}

// Failure returns the [format.ErrPlugin] of a program or a module. It keeps only the text of the
// cause, whose kind might put the blame on the caller or the file.
func Failure(name string, cause error) error {
	return fmt.Errorf("%w: %s: %s", format.ErrPlugin, name, cause.Error())
}

// BadReply blames a program or a module for an error in reading its reply, unless the host's limits or context caused it.
func BadReply(name, method string, err error) error {
	if err == nil || errors.Is(err, format.ErrLimit) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return Failure(name, fmt.Errorf("gave a bad reply to %s: %w", method, err))
}

// Convert changes the type of some names.
func Convert[To, From ~string](list []From) (converted []To) {
	for _, s := range list {
		converted = append(converted, To(s))
	}
	return converted
}
