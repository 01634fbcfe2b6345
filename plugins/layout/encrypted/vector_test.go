package encrypted_test

import (
	"encoding/hex"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
)

func TestTheManualsVectorIsTheFixture(t *testing.T) {
	_, block, _ := strings.Cut(string(Must(os.ReadFile("../../../docs/encryption.md"))), "```vector\n")
	vector := map[string][]byte{}
	for _, m := range regexp.MustCompile(`(?m)^(\w+) +((?:[0-9a-f]+\s+)+)`).FindAllStringSubmatch(strings.Split(block, "```")[0], -1) {
		vector[m[1]] = Must(hex.DecodeString(strings.Join(strings.Fields(m[2]), "")))
	}
	file := Must(os.ReadFile("../../../fixtures/encrypted/pin.vortex"))
	f := Open(t, file, reader.Keys(encrypted.KeyMap(map[string][]byte{"k1": vector["key"]})), reader.EncryptionContext([]byte("example")))
	assert.Equal(t, []int32{1234, 5678, 9012}, Must(reader.Column[int32](t.Context(), f, "pin")))

	column, span := f.Layout().Children[0], container.SourceOf(f).Segments[0]
	assert.Equal(t, wire.EncodeDType(column.DType), vector["dtype"])
	assert.Equal(t, column.Stored.Metadata, vector["header"])
	assert.Equal(t, file[span.Offset:span.End()], vector["segment"])
}
