package encrypted

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"

	"github.com/vortex/vortex/format"
)

// Keyring guards the data keys of files with keys of the caller's, which a key management service need never
// reveal. Each encrypted column of each file has a data key of its own. Many goroutines call a Keyring at once.
type Keyring interface {
	// Wrap returns a data key in a form that is safe to store.
	Wrap(ctx context.Context, keyID string, dataKey []byte) ([]byte, error)
	// Unwrap undoes Wrap. If the key is not the one that wrapped it, the error should be an [ErrWrongKey].
	Unwrap(ctx context.Context, keyID string, wrapped []byte) ([]byte, error)
}

// The causes of a [KeyError] that callers may tell apart.
var (
	// ErrNoKey says that the key was not given.
	ErrNoKey = errors.New("it was not given")
	// ErrWrongKey says that the key given under an ID is not the one that the column was written with.
	ErrWrongKey = errors.New("it is not the key that the column was written with")
	// ErrWrongContext says that the key is right, but the column was written with another context or has been changed.
	ErrWrongContext = errors.New("the key is right, but the column was written with another context, or has been changed")
)

// KeyError is the [format.ErrKey] that names the key.
type KeyError struct {
	KeyID string
	Cause error
}

func (e *KeyError) Error() string { return fmt.Sprintf("encrypted under key %q: %v", e.KeyID, e.Cause) }

// Unwrap returns [format.ErrKey] and the cause.
func (e *KeyError) Unwrap() []error { return []error{format.ErrKey, e.Cause} }

// KeyFunc is a [Keyring] that is given the keys themselves: 16, 24 or 32 random bytes for each ID.
// It wraps with AES-GCM under a random nonce.
type KeyFunc func(ctx context.Context, keyID string) ([]byte, error)

// KeyMap returns the keyring of a fixed set of keys, by their IDs.
func KeyMap(keys map[string][]byte) KeyFunc {
	return func(_ context.Context, keyID string) ([]byte, error) { return keys[keyID], nil }
}

func (f KeyFunc) cipher(ctx context.Context, keyID string) (cipher.AEAD, error) {
	key, err := f(ctx, keyID)
	if err != nil {
		return nil, err
	}
	if key == nil {
		return nil, ErrNoKey
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("it has %d bytes, not 16, 24 or 32", len(key))
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Wrap implements [Keyring].
func (f KeyFunc) Wrap(ctx context.Context, keyID string, dataKey []byte) ([]byte, error) {
	aead, err := f.cipher(ctx, keyID)
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, dataKey, []byte(string(ID)+keyID)), nil
}

// Unwrap implements [Keyring].
func (f KeyFunc) Unwrap(ctx context.Context, keyID string, wrapped []byte) ([]byte, error) {
	aead, err := f.cipher(ctx, keyID)
	if err != nil {
		return nil, err
	}
	dataKey, err := aead.Open(nil, nil, wrapped, []byte(string(ID)+keyID))
	if err != nil {
		return nil, ErrWrongKey
	}
	return dataKey, nil
}

func wrap(ctx context.Context, keys Keyring, keyID string, dataKey []byte) ([]byte, error) {
	if keys == nil {
		return nil, &KeyError{keyID, fmt.Errorf("%w; pass writer.Keys", ErrNoKey)}
	}
	wrapped, err := keys.Wrap(ctx, keyID, dataKey)
	return wrapped, keyError(ctx, keyID, err)
}

func unwrap(ctx context.Context, keys Keyring, keyID string, wrapped []byte) ([]byte, error) {
	if keys == nil {
		return nil, &KeyError{keyID, fmt.Errorf("%w; pass reader.Keys", ErrNoKey)}
	}
	dataKey, err := keys.Unwrap(ctx, keyID, wrapped)
	if err == nil && len(dataKey) != dataKeyLen {
		err = ErrWrongKey
	}
	return dataKey, keyError(ctx, keyID, err)
}

func keyError(ctx context.Context, keyID string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return &KeyError{keyID, err}
}
