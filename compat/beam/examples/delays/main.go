// Delays is a Beam pipeline over Vortex files of flights. It converts the flights that
// left to a narrower table, and writes each carrier's mean delay to another.
//
//	delays --input 'flights/*.vortex' --output out
package main

import (
	"cmp"
	"context"
	"flag"
	"log"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/flink"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/spark"

	"github.com/vortex/vortex/compat/beam/vortexio"
)

// Flight has the columns that are read, and no others are.
type Flight struct {
	Carrier string    `vortex:"carrier"`
	Origin  string    `vortex:"origin"`
	Dest    string    `vortex:"dest"`
	Hour    time.Time `vortex:"time_hour"`
	Delay   int64     `vortex:"dep_delay"`
}

// Departure is a flight as it is converted.
type Departure struct {
	Route string    `vortex:"route"`
	Hour  time.Time `vortex:"hour,s"`
	Late  bool      `vortex:"late"`
}

// Carrier sums up the flights of one carrier.
type Carrier struct {
	Name      string  `vortex:"carrier"`
	Flights   int64   `vortex:"flights"`
	MeanDelay float64 `vortex:"mean_delay"`
}

// Total is some flights and their minutes of delay.
type Total struct{ Flights, Delay int64 }

func init() {
	vortexio.Register[Flight]()
	vortexio.Register[Departure]()
	vortexio.Register[Carrier]()
	register.Function1x1(toDeparture)
	register.Function1x2(byCarrier)
	register.Function2x1(add)
	register.Function2x1(toCarrier)
}

func toDeparture(f Flight) Departure {
	return Departure{Route: f.Origin + "-" + f.Dest, Hour: f.Hour, Late: f.Delay >= 15}
}

func byCarrier(f Flight) (string, Total) { return f.Carrier, Total{1, f.Delay} }

func add(a, b Total) Total { return Total{a.Flights + b.Flights, a.Delay + b.Delay} }

func toCarrier(name string, t Total) Carrier {
	return Carrier{name, t.Flights, float64(t.Delay) / float64(t.Flights)}
}

func build(s beam.Scope, input, output string) error {
	flights, err := vortexio.Read[Flight](s, input, vortexio.ReadOptions{Where: "dep_delay IS NOT NULL"})
	if err != nil {
		return err
	}
	departures := beam.ParDo(s, toDeparture, flights)
	if err := vortexio.Write[Departure](s, output+"/departures", departures, vortexio.WriteOptions{Shards: 4}); err != nil {
		return err
	}
	carriers := beam.ParDo(s, toCarrier, beam.CombinePerKey(s, add, beam.ParDo(s, byCarrier, flights)))
	return vortexio.Write[Carrier](s, output+"/carriers", carriers, vortexio.WriteOptions{Shards: 1})
}

func main() {
	input := flag.String("input", "", "a file, folder, prefix or glob of Vortex files of flights")
	output := flag.String("output", "", "the folder or prefix for the two tables")
	flag.Parse()
	beam.Init() // a worker never returns from this
	if *input == "" || *output == "" {
		log.Fatal("--input and --output are required")
	}
	pipeline, root := beam.NewPipelineWithRoot()
	if err := build(root, *input, *output); err != nil {
		log.Fatal(err)
	}
	if _, err := beam.Run(context.Background(), cmp.Or(*runners.Runner, "prism"), pipeline); err != nil {
		log.Fatal(err)
	}
}
