package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/require"

	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

type scheduled struct {
	Carrier string    `vortex:"carrier"`
	Origin  string    `vortex:"origin"`
	Dest    string    `vortex:"dest"`
	Hour    time.Time `vortex:"time_hour,s"`
	Delay   *int64    `vortex:"dep_delay"`
}

func demoFlights(t *testing.T) (flights []scheduled) {
	file := Must(os.Open("../../../../fixtures/demo/flights.csv"))
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	records := Must(csv.NewReader(file).ReadAll())
	for _, record := range records[1:] {
		get := func(name string) string { return record[slices.Index(records[0], name)] }
		f := scheduled{Carrier: get("carrier"), Origin: get("origin"), Dest: get("dest"), Hour: Must(time.Parse(time.RFC3339, get("time_hour")))}
		if delay, err := strconv.ParseInt(get("dep_delay"), 10, 64); err == nil {
			f.Delay = &delay
		}
		flights = append(flights, f)
	}
	return flights
}

func collect[T any](t *testing.T, folder string) []T {
	return Must(reader.Collect[T](t.Context(), Must(dataset.Open(t.Context(), dataset.Disk{}, folder))))
}

func TestOnPrism(t *testing.T) {
	in, out, flights := t.TempDir(), t.TempDir(), demoFlights(t)
	for i, part := range slices.Collect(slices.Chunk(flights, len(flights)/3+1)) {
		require.NoError(t, writer.Save(t.Context(), filepath.Join(in, fmt.Sprint(i, ".vortex")), part))
	}
	beam.Init()
	pipeline, root := beam.NewPipelineWithRoot()
	require.NoError(t, build(root, in, out))
	Must(beam.Run(t.Context(), "prism", pipeline))

	departures, counts, minutes := map[Departure]int{}, map[string]int64{}, map[string]float64{}
	for _, f := range flights {
		if f.Delay != nil {
			departures[Departure{f.Origin + "-" + f.Dest, f.Hour, *f.Delay >= 15}]++
			counts[f.Carrier]++
			minutes[f.Carrier] += float64(*f.Delay)
		}
	}
	got := map[Departure]int{}
	for _, d := range collect[Departure](t, out+"/departures") {
		d.Hour = d.Hour.UTC()
		got[d]++
	}
	require.Equal(t, departures, got)
	var carriers []Carrier
	for name, count := range counts {
		carriers = append(carriers, Carrier{name, count, minutes[name] / float64(count)})
	}
	require.ElementsMatch(t, carriers, collect[Carrier](t, out+"/carriers"))
}
