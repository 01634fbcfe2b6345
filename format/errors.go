package format

import (
	"errors"
	"fmt"
)

// The kinds of failure. Errors from this module wrap one of them, or a
// context's error, so that [errors.Is] tells them apart.
var (
	// ErrNotVortex reports input that is in some other format.
	ErrNotVortex = errors.New("not a Vortex file")
	// ErrCorrupt reports Vortex data that is damaged or cut short.
	ErrCorrupt = errors.New("corrupt data")
	// ErrChecksum reports bytes that differ from those written. It is also an ErrCorrupt.
	ErrChecksum = fmt.Errorf("%w: checksum mismatch", ErrCorrupt)
	// ErrUnknownID reports an encoding or layout that no plugin reads. See [UnknownIDError].
	ErrUnknownID = errors.New("unknown ID")
	// ErrUnsupported reports a valid request or feature that is not implemented.
	ErrUnsupported = errors.New("unsupported")
	// ErrLimit reports input beyond one of the [Limits], or beyond what the format can hold.
	ErrLimit = errors.New("limit exceeded")
	// ErrEdition reports data that the enabled editions cannot hold.
	ErrEdition = errors.New("not in the enabled editions")
	// ErrInvalid reports a caller's mistake: a wrong type, value, name or argument.
	ErrInvalid = errors.New("invalid input")
	// ErrIO reports a failed read or write. The error also wraps its cause.
	ErrIO = errors.New("I/O failure")
	// ErrKey reports an encrypted column whose key is missing or wrong, or a column in the clear that had to be encrypted.
	ErrKey = errors.New("encryption")
	// ErrPlugin reports a plugin that panicked, died, hung or broke its contract.
	ErrPlugin = errors.New("plugin failure")
)

// Corruptf returns an [ErrCorrupt] with the given detail.
func Corruptf(detail string, args ...any) error { return wrap(ErrCorrupt, detail, args) }

// Invalidf returns an [ErrInvalid] with the given detail.
func Invalidf(detail string, args ...any) error { return invalidError{fmt.Errorf(detail, args...)} }

// invalidError prints as its detail alone, which already says what is wrong.
type invalidError struct{ detail error }

func (e invalidError) Error() string   { return e.detail.Error() }
func (e invalidError) Unwrap() []error { return []error{ErrInvalid, e.detail} }

// Stored re-files an [ErrInvalid] as an [ErrCorrupt], for values that came from a
// file and not from the caller. Other errors, and nil, pass through.
func Stored(err error) error {
	if err != nil && errors.Is(err, ErrInvalid) {
		return Corruptf("%s", err.Error())
	}
	return err
}

// Unsupportedf returns an [ErrUnsupported] with the given detail.
func Unsupportedf(detail string, args ...any) error { return wrap(ErrUnsupported, detail, args) }

// Limitf returns an [ErrLimit] with the given detail.
func Limitf(detail string, args ...any) error { return wrap(ErrLimit, detail, args) }

func wrap(kind error, detail string, args []any) error {
	return fmt.Errorf("%w: %w", kind, fmt.Errorf(detail, args...))
}

// UnknownIDError is the [ErrUnknownID] that names the ID.
type UnknownIDError struct {
	Kind  string   // "encoding" or "layout"
	ID    string   // as the file spells it
	Known []string // the IDs of that kind that the registry does read
	// Plugin and Version are what the file records of the plugin that reads the ID, if anything.
	Plugin, Version string
	// HasDecoder says that the file carries a decoder for the ID.
	HasDecoder bool
}

func (e *UnknownIDError) Error() string {
	plugin := "a plugin that reads it"
	if e.Plugin != "" {
		plugin = fmt.Sprintf("the plugin %.128q", e.Plugin)
	}
	if e.Version != "" {
		plugin += fmt.Sprintf(", version %.128q", e.Version)
	}
	text := fmt.Sprintf("unknown %s %q: pass reader.Registry with %s", e.Kind, e.ID, plugin)
	if e.HasDecoder {
		text += ", or reader.EmbeddedDecoders to run the decoder that the file carries"
	}
	return text
}

// Unwrap returns [ErrUnknownID].
func (*UnknownIDError) Unwrap() error { return ErrUnknownID }
