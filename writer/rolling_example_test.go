package writer_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/writer"
)

func ExampleNewRolling() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "parts")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	ids := make([]uint64, 330_000) // 2.5 MiB that do not compress
	for i := range ids {
		ids[i] = rand.Uint64()
	}
	table, err := array.Table(array.Child{Name: "id", Array: array.FromSlice(ids)})
	if err != nil {
		log.Panic(err)
	}

	w, err := writer.NewRolling(1<<20, func(part int) (*writer.Writer, error) {
		return writer.Create(ctx, fmt.Sprintf("%s/part-%05d.vortex", folder, part), table.DType())
	})
	if err != nil {
		log.Panic(err)
	}
	if err := errors.Join(w.Write(table), w.Close()); err != nil {
		log.Panic(err)
	}
	fmt.Println(len(w.Files()), "files")
	// Output: 3 files
}
