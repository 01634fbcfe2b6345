package convert

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// decrypted returns the columns of the selected rows that come from encrypted ones.
func (in *Input) decrypted(ctx context.Context) ([]reader.EncryptedColumn, error) {
	table, isTable := in.scanner.(reader.Table)
	switch {
	case in.options.Decrypt:
		return nil, nil
	case len(in.secret) > 0 && len(in.selection) > 0:
		return nil, inTheClear(in.secret[0], "and a selection from cast or mixed input cannot be kept so")
	case len(in.secret) > 0 || !isTable:
		return in.secret, nil
	}
	return reader.DecryptedColumns(ctx, table, in.selection...)
}

func inTheClear(column reader.EncryptedColumn, why string) error {
	return fmt.Errorf("%w: column %q holds values that were encrypted under key %q, %s; convert.Options.Decrypt allows them in the clear",
		format.ErrKey, strings.Join(column.Path, "."), column.KeyID, why)
}

// protected returns the input with the options that keep its encrypted columns so in output of the given format, or refuses.
func (in *Input) protected(ctx context.Context, f Format) (*Input, error) {
	columns, err := in.decrypted(ctx)
	if err != nil || len(columns) == 0 {
		return in, err
	}
	if plain, _ := f.split(); plain != Vortex {
		return nil, inTheClear(columns[0], "which only a Vortex file can keep")
	}
	var kept []writer.Option
	var undecided []reader.EncryptedColumn
	for _, column := range columns {
		otherKey := func(other reader.EncryptedColumn) bool {
			return other.KeyID != column.KeyID && slices.Equal(other.Path, column.Path)
		}
		if slices.ContainsFunc(columns, otherKey) {
			undecided = append(undecided, column)
		} else {
			kept = append(kept, writer.Encrypt(optionName(column.Path), column.KeyID))
		}
	}
	protected := *in
	// The caller's options come last, so they can name another key.
	protected.options.Write = slices.Concat(kept, in.options.Write)
	return &protected, in.checkChosen(ctx, undecided)
}

// optionName returns a path as the options of the writer name it.
func optionName(path []string) string { return strings.Join(path, ".") }

// checkChosen requires that the caller's own options encrypt columns that come from several keys.
func (in *Input) checkChosen(ctx context.Context, columns []reader.EncryptedColumn) error {
	if len(columns) == 0 {
		return nil
	}
	trial, err := writer.New(ctx, io.Discard, in.dt, in.options.writerOptions()...)
	if err != nil {
		return err
	}
	defer trial.Abort()
	for _, column := range columns {
		if !trial.Encrypts(column.Path...) {
			return inTheClear(column, "and under another, so writer.Encrypt has to choose its key")
		}
	}
	return nil
}

// temporaryKey returns the options for a temporary file in which columns are encrypted under a key that dies with the process.
func temporaryKey(columns []reader.EncryptedColumn) ([]writer.Option, reader.Option) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	keys := encrypted.KeyMap(map[string][]byte{"temporary": key})
	options := []writer.Option{writer.Keys(keys)}
	for _, column := range columns {
		options = append(options, writer.Encrypt(column.Path[0], "temporary"))
	}
	return options, reader.Keys(keys)
}

// admit carries out RequireEncrypted for the formats that have no encrypted columns.
func (o Options) admit(f Format) error {
	if len(o.RequireEncrypted) == 0 || f.Plain() == Vortex {
		return nil
	}
	return fmt.Errorf("%w: column %q has to be encrypted, and %s is in the clear", format.ErrKey, o.RequireEncrypted[0], f)
}
