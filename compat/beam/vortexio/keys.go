package vortexio

import (
	"fmt"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins/layout/encrypted"
)

// Keys stands for a keyring that each worker has for itself, so that no key is stored in the pipeline. The zero value has no keys.
type Keys struct{ name string }

// RegisterKeys returns the keys of a keyring. Assign the result to a package-level variable, so that
// workers register it too. It panics if the name is empty or taken.
func RegisterKeys(name string, keyring encrypted.Keyring) Keys {
	if _, taken := keyrings.LoadOrStore(name, keyring); taken || name == "" {
		panic(fmt.Sprintf("vortexio: the name %q cannot be registered", name))
	}
	return Keys{name}
}

var keyrings sync.Map

func keyringNamed(name string) (encrypted.Keyring, error) {
	stored, _ := keyrings.Load(name)
	keyring, ok := stored.(encrypted.Keyring)
	if !ok && name != "" {
		return nil, format.Invalidf("this worker has no keys named %q: call vortexio.RegisterKeys before beam.Init", name)
	}
	return keyring, nil
}
