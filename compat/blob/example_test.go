package blob_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"time"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/test/fakestore"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

type Flight struct {
	Origin string
	Delay  int32
}

// startBucket points the clients at a server on loopback that has two files of flights.
func startBucket() (stop func()) {
	server := httptest.NewServer(new(fakestore.Store))
	for name, value := range fakestore.Environment(server.URL) {
		check(os.Setenv(name, value))
	}
	check(upload(context.Background(), "s3://bucket/flights/2023.vortex", []Flight{{"JFK", 75}, {"LGA", 3}}))
	check(upload(context.Background(), "s3://bucket/flights/2024.vortex", []Flight{{"EWR", 90}}))
	return server.Close
}

func upload(ctx context.Context, url string, flights []Flight) error {
	rows, err := writer.Column(ctx, flights)
	if err != nil {
		return err
	}
	w, err := blob.Create(ctx, url, rows.DType())
	if err != nil {
		return err
	}
	return errors.Join(w.Write(rows), w.Close())
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func ExampleOpen() {
	defer startBucket()()
	ctx := context.Background()

	file, err := blob.Open(ctx, "s3://bucket/flights/2023.vortex?region=eu-west-1")
	check(err)
	late, err := reader.Collect[Flight](ctx, file, reader.Where(expr.Col("Delay").Gt(60)))
	check(err)
	fmt.Println(late)
	// Output: [{JFK 75}]
}

func ExampleOpenDataset() {
	defer startBucket()()
	ctx := context.Background()

	table, err := blob.OpenDataset(ctx, "s3://bucket/flights/20*.vortex")
	check(err)
	origins, err := reader.Column[string](ctx, table, "Origin")
	check(err)
	fmt.Println(origins)
	// Output: [JFK LGA EWR]
}

func ExampleCreate() {
	defer startBucket()()
	ctx := context.Background()

	rows, err := writer.Column(ctx, []Flight{{"JFK", 12}, {"EWR", -4}})
	check(err)
	w, err := blob.Create(ctx, "gs://bucket/flights/2025.vortex", rows.DType())
	check(err)
	defer w.Abort()
	check(w.Write(rows))
	check(w.Close()) // the object appears now
	fmt.Println(w.Summary().Rows, "rows")
	// Output: 2 rows
}

func ExampleResolve() {
	defer startBucket()()
	ctx := context.Background()

	store, key, err := blob.Resolve(ctx, "s3://bucket/flights/2024.vortex", blob.Settings{Attempts: 3, Stall: 5 * time.Second})
	check(err)
	object, err := store.Open(ctx, key)
	check(err)
	file, err := reader.New(ctx, object)
	check(err)
	fmt.Println(file.NumRows(), "row in", store.Name(key))
	// Output: 1 row in s3://bucket/flights/2024.vortex
}
