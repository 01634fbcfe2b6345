package ipv4

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

// bindIsPrivate gives the function is_private(address) its dtypes.
func bindIsPrivate(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 1 || args[0].DType.Ext() == nil || args[0].DType.Ext().ID() != id {
		return expr.Kernel{}, errors.New("it takes one ipv4")
	}
	return expr.Kernel{Result: dtype.Bool(), Eval: isPrivate}, nil
}

func isPrivate(x *array.Exec, args []array.Array) (array.Array, error) {
	addresses, err := array.As[*array.Wrapper](x, args[0], array.All(args[0]))
	if err != nil {
		return nil, err
	}
	words, err := array.As[array.Fixed](x, addresses.Storage(), array.All(addresses))
	if err != nil {
		return nil, err
	}
	private := make([]bool, words.Len())
	for i, word := range array.Values[uint32](words) {
		private[i] = toAddr(word).IsPrivate()
	}
	return array.NewBool(dtype.Bool(), array.PackBools(private), array.Validity{})
}

func toAddr(word uint32) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, word)))
}
