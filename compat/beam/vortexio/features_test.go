package vortexio

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/examples/ipv4"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/test/fakestore"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/registry"
)

type Visit struct {
	ID      int64
	Gateway ipv4.Address
	Client  ipv4.Address
	User    string `vortex:"User,encrypt=users,index=bloom"`
}

func withIPv4() (*registry.Registry, error) {
	r := plugins.Default()
	return r, r.Register(ipv4.Plugin())
}

var (
	netPlugins = RegisterPlugins("net", withIPv4)
	keyring    = encrypted.KeyMap(map[string][]byte{"users": bytes.Repeat([]byte{7}, 32)})
	userKeys   = RegisterKeys("users", keyring)
)

const visits = 3000

func visit(id int64) Visit {
	return Visit{id, ipv4.Address(10<<24 + id%3), ipv4.Address(192<<24 + id), fmt.Sprint("secret user ", id*7919%visits)}
}

func emitVisits(_ []byte, emit func(Visit)) {
	for id := range int64(visits) {
		emit(visit(id))
	}
}

func init() {
	Register[Visit]()
	register.Function2x0(emitVisits)
}

func TestAnIndexedSortedPartitionedEncryptedTableInABucket(t *testing.T) {
	server := httptest.NewServer(new(fakestore.Store))
	defer server.Close()
	fakestore.Isolate(t, server.URL)
	const context = "visits"
	write := WriteOptions{
		Shards: 2, Plugins: netPlugins, Editions: []string{"net"}, Keys: userKeys, EncryptionContext: context,
		PartitionBy: []string{"Gateway"}, SortBy: "Client DESC",
	}
	_, err := run(t, func(s beam.Scope) error {
		return Write[Visit](s, "s3://bucket/all", beam.ParDo(s, emitVisits, beam.Impulse(s)), write)
	})
	require.NoError(t, err)

	copyOne := func(read ReadOptions) error {
		_, err := run(t, func(s beam.Scope) error {
			return Write[Visit](s, "s3://bucket/one", testkit.Must(Read[Visit](s, "s3://bucket/all", read)), write)
		})
		return err
	}
	want := visit(1234)
	read := ReadOptions{
		Plugins: netPlugins, Partitions: true, RequireEncrypted: true, EncryptionContext: context,
		Where: fmt.Sprintf("User = '%s' AND is_private(Gateway) AND Client > '192.0.0.9'", want.User),
	}
	require.ErrorContains(t, copyOne(read), `encrypted under key "users"`)
	read.Keys = userKeys
	require.NoError(t, copyOne(read))

	r := testkit.Must(withIPv4())
	open := func(folder string) *reader.Union {
		store, key, err := blob.Resolve(t.Context(), folder, blob.Settings{})
		require.NoError(t, err)
		return testkit.Must(dataset.OpenPartitioned(t.Context(), store, key, reader.Registry(r), reader.Keys(keyring), reader.EncryptionContext([]byte(context))))
	}
	require.Equal(t, []Visit{want}, testkit.Must(reader.Collect[Visit](t.Context(), open("s3://bucket/one"))))

	var report reader.Report
	all := open("s3://bucket/all")
	require.Equal(t, []Visit{want}, testkit.Must(reader.Collect[Visit](t.Context(), all, reader.Where(expr.Col("User").Eq(want.User)), reader.ReportTo(&report))))
	require.Greater(t, report.Indexes()[0].RowsSkipped, int64(visits/2))
	for _, file := range all.Files() {
		ids := testkit.Must(reader.Column[int64](t.Context(), all, "ID", reader.Rows(file.Start, file.End)))
		slices.Reverse(ids)
		require.True(t, slices.IsSorted(ids))
	}
}
