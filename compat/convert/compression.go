package convert

import (
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/vortex/vortex/format"
)

const (
	gzipSuffix = ".gz"
	zstdSuffix = ".zst"
)

// decompress returns the bytes that r holds in the compression that the suffix names.
func decompress(r io.Reader, suffix string) (plain io.Reader, err error) {
	switch suffix {
	case gzipSuffix:
		plain, err = gzip.NewReader(r)
	case zstdSuffix:
		// This is the most that the zstd command takes unless it is told otherwise.
		const longestWindow = 128 << 20
		plain, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(longestWindow))
	default:
		return r, nil
	}
	d := decompressed{plain, suffix}
	return d, d.explain(err)
}

type decompressed struct {
	r      io.Reader
	suffix string
}

func (d decompressed) Read(p []byte) (int, error) {
	n, err := d.r.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, d.explain(err)
}

func (d decompressed) explain(err error) error {
	switch {
	case err == nil, errors.Is(err, format.ErrIO):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return format.Corruptf("the %s data is cut short", d.suffix)
	}
	return format.Corruptf("it does not decompress as %s: %w", d.suffix, err)
}

// compress returns a writer whose Close ends the compressed data, and leaves w open.
func compress(w io.Writer, suffix string) (io.WriteCloser, error) {
	switch suffix {
	case gzipSuffix:
		return gzip.NewWriter(w), nil
	case zstdSuffix:
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
	}
	return uncompressed{w}, nil
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }
