// Package vortexio reads and writes Vortex files in pipelines of Apache Beam's Go SDK.
//
// Rows are Go structs, which map to columns as for writer.Save and reader.Each. Call [Register]
// for each such type before beam.Init. A location is a path that every worker can reach, or a
// URL as for package compat/blob. It becomes part of the pipeline, which the runner may show.
package vortexio

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/bridge/gorows"
)

// Register lets [Read] and [Write] take rows of type T. Call it in an init function, so that
// workers do too.
func Register[T any]() {
	beam.RegisterType(reflect.TypeFor[T]())
	beam.RegisterType(reflect.TypeFor[file]())
	// Beam's register.DoFn3x1 and its kin would add about a minute to the build of each package that calls this.
	for _, fn := range []any{&listFn[T]{}, &readFn[T]{}, &prepareFn{}, &shardFn[T]{}, &writeFn[T]{}, &awaitFn{}, &finishFn{}} {
		beam.RegisterDoFn(fn)
	}
	register.Emitter1[file]()
	register.Emitter1[T]()
	register.Emitter2[string, []byte]()
	register.Iter1[[]byte]()
	register.Iter1[string]()
}

// shapeOf returns how T maps to columns, if it has been registered.
func shapeOf[T any]() (*gorows.Shape, error) {
	key, _ := runtime.TypeKey(reflect.TypeFor[readFn[T]]())
	if _, registered := runtime.LookupType(key); !registered {
		return nil, format.Invalidf("call vortexio.Register[%s] in an init function", reflect.TypeFor[T]())
	}
	return gorows.Of[T]()
}
