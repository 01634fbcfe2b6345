// Package spill holds arrays that do not fit in memory, as the nodes of a Vortex stream in a temporary file.
//
// The file has no name once it is open, so nothing is left however the process ends. It is
// encrypted under a key that only this process knows, since the rows may be secret.
package spill

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// Store holds arrays of one dtype. It is safe for concurrent use.
type Store struct {
	dt         dtype.DType
	dir        string
	registry   *registry.Registry
	compressor *compressor.Compressor

	mu sync.Mutex
	// room is the bytes that may yet stay in memory.
	room   int
	ids    container.Numbering[format.WireID]
	file   *os.File
	named  bool
	cipher cipher.Block
	end    int64
}

// Ref is the place of one array.
type Ref struct {
	rows, size int
	offset     int64
	kept       []byte
}

// New returns a store that keeps its first bytes in memory, and the rest in dir, or else the system's folder for such files.
func New(dt dtype.DType, dir string, memory int) (*Store, error) {
	r := plugins.Default()
	target, err := r.Target()
	if err != nil {
		return nil, err
	}
	return &Store{dt: dt, dir: dir, registry: r, compressor: compressor.Verbatim(target), room: memory}, nil
}

// Put stores a copy of a.
func (s *Store) Put(x *array.Exec, a array.Array) (Ref, error) {
	x = x.Fork()
	defer x.Release()
	a, err := array.DecodeAll(x, a)
	if err != nil {
		return Ref{}, err
	}
	tree, err := s.compressor.Compress(x, a, compressor.Options{})
	if err != nil {
		return Ref{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	pieces, _, err := tree.Encode(s.ids.Number)
	if err != nil {
		return Ref{}, err
	}
	ref := Ref{rows: a.Len(), offset: s.end}
	for _, piece := range pieces {
		ref.size += len(piece)
	}
	if ref.size <= s.room {
		s.room, ref.kept = s.room-ref.size, slices.Concat(pieces...)
		return ref, nil
	}
	return ref, s.write(x, ref, pieces)
}

func (s *Store) write(x *array.Exec, ref Ref, pieces [][]byte) error {
	if s.file == nil {
		if err := s.create(); err != nil {
			return failed(err)
		}
	}
	sealed, err := x.Alloc(ref.size, 1)
	if err != nil {
		return err
	}
	stream, rest := s.stream(ref), sealed
	for _, piece := range pieces {
		stream.XORKeyStream(rest, piece)
		rest = rest[len(piece):]
	}
	s.end += int64(ref.size)
	_, err = s.file.WriteAt(sealed, ref.offset)
	return failed(err)
}

func (s *Store) create() (err error) {
	var key [16]byte
	if _, err := rand.Read(key[:]); err != nil {
		return err
	}
	if s.cipher, err = aes.NewCipher(key[:]); err != nil {
		return err
	}
	if s.file, err = os.CreateTemp(s.dir, ".vortex-spill-"); err == nil {
		s.named = os.Remove(s.file.Name()) != nil // Windows keeps an open file's name
	}
	return err
}

// stream returns the key stream of an array. Its offset is used once, and so makes the counter unique.
func (s *Store) stream(ref Ref) cipher.Stream {
	var counter [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[:], uint64(ref.offset))
	return cipher.NewCTR(s.cipher, counter[:])
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: spilling rows that pass the memory budget: %w", format.ErrIO, err)
}

// Get returns a stored array, fully decoded, in the memory of x.
func (s *Store) Get(x *array.Exec, ref Ref) (a array.Array, err error) {
	data := ref.kept
	if data == nil {
		if data, err = x.Alloc(ref.size, 1); err != nil {
			return nil, err
		}
		if _, err := s.file.ReadAt(data, ref.offset); err != nil {
			return nil, failed(err)
		}
		s.stream(ref).XORKeyStream(data, data)
	}
	s.mu.Lock()
	ids := s.ids.IDs
	s.mu.Unlock()
	tree, err := wire.DecodeTree(data, ids, x.Limits())
	if err == nil {
		a, err = wire.Read(x, s.registry, tree, s.dt, ref.rows)
	}
	if err != nil {
		return nil, err
	}
	return array.DecodeAll(x, a)
}

// Close gives the file's space back.
func (s *Store) Close() {
	if s.file == nil {
		return
	}
	_ = s.file.Close() // nothing in it is wanted
	if s.named {
		_ = os.Remove(s.file.Name())
	}
	s.file = nil
}
