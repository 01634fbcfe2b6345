package command

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// keyFlags give the keys of encrypted columns, which serve for writing too.
func keyFlags(root *cobra.Command) optionsFunc[reader.Option] {
	flags := root.PersistentFlags()
	path := flags.String("keys", "", "read and write encrypted columns with the keys in `FILE`, a JSON object of IDs and hexadecimal keys")
	context := flags.String("encryption-context", "", "tie encrypted columns to `TEXT`, which reading then needs too")
	required := flags.StringArray("require-encrypted", nil, "refuse an input in which `COLUMN` is in the clear; repeatable")
	standsFor(flags, "keys", "reader.Keys", "writer.Keys")
	standsFor(flags, "encryption-context", "reader.EncryptionContext")

	return func(p *pluginSet) (options []reader.Option, err error) {
		p.mustBeEncrypted = *required
		options = append(options, reader.RequireEncrypted(*required...))
		if *path == "" {
			return options, nil
		}
		p.encryption.Context = []byte(*context)
		if p.encryption.Keys, err = loadKeys(*path); err != nil {
			return nil, fmt.Errorf("--keys: %w", err)
		}
		return append(options, reader.Keys(p.encryption.Keys), reader.EncryptionContext(p.encryption.Context)), nil
	}
}

// loadKeys quotes nothing of the file in its errors, as the libraries' own would.
func loadKeys(path string) (encrypted.Keyring, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var spelled map[string]string
	if json.Unmarshal(text, &spelled) != nil {
		return nil, fmt.Errorf(`%s is not a JSON object such as {"ID": "HEXADECIMAL KEY"}`, path)
	}
	keys := map[string][]byte{}
	for id, digits := range spelled {
		if keys[id], err = hex.DecodeString(digits); err != nil {
			return nil, fmt.Errorf("key %q in %s is not hexadecimal", id, path)
		}
	}
	return encrypted.KeyMap(keys), nil
}

// encryptFlags say which columns to encrypt.
func encryptFlags(cmd *cobra.Command) optionsFunc[writer.Option] {
	flags := cmd.Flags()
	columns := flags.StringArray("encrypt", nil, "encrypt a column under a key of --keys, as `COLUMN=KEY_ID`; repeatable")
	standsFor(flags, "encrypt", "writer.Encrypt")
	onlyFor(flags, vortexOutput, "encrypt")

	return func(p *pluginSet) ([]writer.Option, error) {
		options, err := columnOptions("--encrypt takes COLUMN=KEY_ID", *columns, writer.Encrypt)
		if p.encryption.Keys != nil {
			options = append(options, writer.Keys(p.encryption.Keys), writer.EncryptionContext(p.encryption.Context))
		} else if len(*columns) > 0 {
			return nil, usagef("--encrypt needs --keys")
		}
		return options, err
	}
}
