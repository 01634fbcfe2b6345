package uuid

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

type oneVersion struct {
	anyVersion
	version uint8
}

var _ array.Checker = oneVersion{}

// Files spell the version of the max UUID as its nibble or as a whole byte.
const lastVersion, maxNibble, maxByte = 8, 0x0f, 0xff

func (t oneVersion) Metadata() []byte { return []byte{t.version} }
func (t oneVersion) String() string   { return fmt.Sprintf("uuid[v%d]", t.version&maxNibble) }

func (t oneVersion) Validate() error {
	if t.version > lastVersion && t.version != maxNibble && t.version != maxByte {
		return fmt.Errorf("unknown version %d", t.version)
	}
	return nil
}

func (t oneVersion) check(value [size]byte) error {
	if version := value[6] >> 4; version != t.version&maxNibble && value != [size]byte{} {
		return fmt.Errorf("%s is of version %d", formatText(value[:]), version)
	}
	return nil
}

func (t oneVersion) CheckValue(storage scalar.Scalar) error { return t.check(bytesOf(storage)) }

func (t oneVersion) CheckValues(x *array.Exec, storage array.Array) error {
	data, v, err := decode(x, storage)
	if err != nil {
		return err
	}
	for row := range v.Rows(storage.Len()).All() {
		if err := t.check([size]byte(data[row*size:])); err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
	}
	return nil
}

// decode returns the values end to end.
func decode(x *array.Exec, storage array.Array) ([]byte, array.Validity, error) {
	lists, err := array.As[*array.FixedSizeList](x, storage, array.All(storage))
	if err != nil {
		return nil, array.Validity{}, err
	}
	elements, err := array.As[array.Fixed](x, lists.Elements(), array.All(lists.Elements()))
	if err != nil {
		return nil, array.Validity{}, err
	}
	return elements.Data(), lists.Validity(), nil
}
