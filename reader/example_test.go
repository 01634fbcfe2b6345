package reader_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

type Flight struct {
	Origin string `vortex:"origin"`
	Delay  *int32 `vortex:"delay"`
	Miles  int32  `vortex:"miles"`
}

// saveFlights writes a small file, and returns its path and a function that removes it.
func saveFlights() (string, func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "flights.vortex")
	flights := []Flight{{"JFK", new(int32(75)), 2475}, {"LGA", nil, 733}, {"JFK", new(int32(-3)), 187}}
	if err := writer.Save(context.Background(), path, flights); err != nil {
		log.Fatal(err)
	}
	return path, func() { _ = os.RemoveAll(dir) }
}

func openFlights() (*reader.File, func()) {
	path, remove := saveFlights()
	file, err := reader.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	return file, func() { _ = file.Close(); remove() }
}

func Example() {
	ctx, path := context.Background(), filepath.Join(os.TempDir(), fmt.Sprint("trips", os.Getpid(), ".vortex"))
	defer func() { _ = os.Remove(path) }()

	type Trip struct {
		From  string `vortex:"origin"`
		Miles int32  `vortex:"miles"`
	}
	if err := writer.Save(ctx, path, []Trip{{"JFK", 2475}, {"LGA", 733}}); err != nil {
		log.Print(err)
	}
	long, err := reader.Load[Trip](ctx, path, reader.Where(expr.Col("miles").Gt(1000)))
	fmt.Println(long, err)
	// Output: [{JFK 2475}] <nil>
}

func ExampleFile_Scan() {
	ctx := context.Background()
	file, done := openFlights()
	defer done()

	total := 0
	for batch, err := range file.Scan(ctx, reader.Columns("miles"), reader.Where(expr.Col("origin").Eq("JFK"))) {
		if err != nil {
			log.Print(err)
			return
		}
		miles, valid, err := reader.Numbers[int32](batch, "miles")
		if err != nil {
			log.Print(err)
			return
		}
		for i, v := range miles {
			if valid.IsValid(i) {
				total += int(v)
			}
		}
		batch.Release() // optional: the next batch reuses this one's memory
	}
	fmt.Println(total)
	// Output: 2662
}

func ExampleEach() {
	ctx := context.Background()
	file, done := openFlights()
	defer done()

	for flight, err := range reader.Each[Flight](ctx, file, reader.Take(1, 0)) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(flight.Origin, flight.Delay == nil)
	}
	// Output:
	// LGA true
	// JFK false
}

func ExampleColumn() {
	ctx := context.Background()
	file, done := openFlights()
	defer done()

	late, _ := expr.Parse("delay > 60 OR delay IS NULL")
	fmt.Println(reader.Column[int](ctx, file, "miles", reader.Where(late)))
	// Output: [2475 733] <nil>
}

func ExampleFile_MinMax() {
	file, done := openFlights()
	defer done()

	fmt.Println(file.MinMax(context.Background(), "delay"))
	// Output: -3 75 <nil>
}

func ExampleFile_Verify() {
	ctx := context.Background()
	path, remove := saveFlights()
	defer remove()
	data, _ := os.ReadFile(path)
	data[bytes.Index(data, []byte("LGA"))] = 'X'

	file, _ := reader.New(ctx, reader.Bytes(data))
	for damage := range file.Verify(ctx) {
		fmt.Println(damage)
	}
	// Output: column "origin": rows 0 to 3: corrupt data: checksum mismatch in bytes 16 to 132
}

func ExampleNewStream() {
	ctx := context.Background()
	var pipe bytes.Buffer
	numbers := array.FromSlice([]int64{1, 2, 3})
	out, _ := writer.NewStream(ctx, &pipe, numbers.DType())
	_ = out.Write(numbers)

	in, _ := reader.NewStream(&pipe)
	for batch, err := range in.Scan(ctx) {
		fmt.Println(array.Values[int64](batch.Array.(array.Fixed)), err)
	}
	// Output: [1 2 3] <nil>
}

func ExampleGroupBy() {
	ctx := context.Background()
	file, done := openFlights()
	defer done()

	type Traffic struct {
		Origin         string
		Flights, Miles int
	}
	origin := expr.Col("origin")
	busiest, err := reader.Collect[Traffic](ctx, file,
		reader.Select(origin.As("origin"), expr.Call("count").As("flights"), expr.Call("sum", expr.Col("miles")).As("miles")),
		reader.GroupBy(expr.Value(origin)),
		reader.OrderBy(expr.Col("miles").Desc()),
		reader.Limit(1),
	)
	fmt.Println(busiest, err)
	// Output: [{JFK 2 2662}] <nil>
}
