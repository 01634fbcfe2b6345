package encrypted_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func Example() {
	ctx, secret := context.Background(), bytes.Repeat([]byte{7}, 32)
	var out bytes.Buffer

	type Patient struct {
		Ward string `vortex:"ward"`
		Name string `vortex:"name,encrypt=patients-2026"`
	}
	keys := encrypted.KeyFunc(func(_ context.Context, keyID string) ([]byte, error) {
		return map[string][]byte{"patients-2026": secret}[keyID], nil
	})
	w, err := writer.NewRows[Patient](ctx, &out, writer.Keys(keys))
	if err != nil {
		log.Fatal(err)
	}
	_ = w.Write(Patient{"east", "Ada"})
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	file, _ := reader.New(ctx, reader.Bytes(out.Bytes()), reader.Keys(keys), reader.RequireEncrypted("name"))
	fmt.Println(reader.Collect[Patient](ctx, file))

	file, _ = reader.New(ctx, reader.Bytes(out.Bytes()))
	fmt.Println(reader.Column[string](ctx, file, "ward"))
	fmt.Println(reader.Column[string](ctx, file, "name"))
	// Output:
	// [{east Ada}] <nil>
	// [east] <nil>
	// [] column "name": encrypted under key "patients-2026": it was not given; pass reader.Keys
}
