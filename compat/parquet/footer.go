package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/vortex/vortex/format"
)

// footer is a file's metadata, restated where arrow-go would refuse or misread it.
type footer struct {
	*metadata.FileMetaData
	// int96 has the leaf columns of that type, which are restated as its 12 bytes.
	int96 []int
	// unknown has those whose logical type is newer than arrow-go.
	unknown []int
}

func readFooter(ctx context.Context, r *io.SectionReader) (*footer, error) {
	data, err := footerBytes(r)
	if err != nil {
		return nil, err
	}
	// The generated types are internal to arrow-go, so they can be used here but not named.
	stored := &metadata.FileMetaData{FileMetaData: newOf(metadata.FileMetaData{}.FileMetaData)}
	if err := stored.Read(ctx, compactProtocol(bytes.NewBuffer(data))); err != nil {
		return nil, format.Corruptf("its footer: %w", err)
	}
	if stored.IsSetEncryptionAlgorithm() {
		return nil, errEncrypted
	}
	f := new(footer)
	f.restateSchema(stored)
	groups := stored.RowGroups
	stored.RowGroups, stored.ColumnOrders = groups[:0], nil
	if data, err = stored.Serialize(ctx); err != nil {
		return nil, err
	}
	if f.FileMetaData, err = metadata.NewFileMetaData(data, nil); err != nil {
		return nil, err
	}
	f.RowGroups = groups
	f.SetSourceFileSize(r.Size())
	for _, group := range groups {
		for _, column := range group.Columns {
			if column.MetaData != nil {
				column.MetaData.Codec = ownCodec(column.MetaData.Codec)
			}
		}
	}
	return f, nil
}

var errEncrypted = format.Unsupportedf("Parquet's encryption")

func newOf[T any](*T) *T { return new(T) }

func compactProtocol(data *bytes.Buffer) thrift.TProtocol {
	limits := &thrift.TConfiguration{MaxMessageSize: int32(data.Len()) + 1}
	return thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: data}, limits)
}

func footerBytes(r *io.SectionReader) ([]byte, error) {
	var end [8]byte
	room := r.Size() - int64(len(end))
	if room <= 0 {
		return nil, format.Corruptf("it has only %d bytes", r.Size())
	}
	if _, err := r.ReadAt(end[:], room); err != nil {
		return nil, err
	}
	size := int64(int32(binary.LittleEndian.Uint32(end[:])))
	switch magic := string(end[4:]); {
	case magic == "PARE":
		return nil, errEncrypted
	case magic != "PAR1" || size < 0 || size > room:
		return nil, format.Corruptf("it does not end as one does; it may be cut short, or in another format")
	}
	data := make([]byte, size)
	_, err := r.ReadAt(data, room-size)
	return data, err
}

func (f *footer) restateSchema(stored *metadata.FileMetaData) {
	elements, leaf := stored.FileMetaData.Schema, 0
	isRepeated := func(i int) bool {
		return i < len(elements) && parquet.Repetition(elements[i].GetRepetitionType()) == parquet.Repetitions.Repeated
	}
	for i, e := range elements {
		if e.LogicalType != nil && e.LogicalType.CountSetFieldsLogicalType() == 0 {
			if e.LogicalType = nil; e.IsSetType() {
				f.unknown = append(f.unknown, leaf)
			}
		}
		// In an old list of lists, the repeated group is the inner list, and no struct around it.
		inList := i > 0 && elements[i-1].GetNumChildren() == 1 && isList(elements[i-1].GetConvertedType())
		if inList && isRepeated(i) && e.GetNumChildren() == 1 && isRepeated(i+1) {
			e.Name, e.ConvertedType, e.LogicalType = "list", nil, nil
		}
		if !e.IsSetType() || e.GetNumChildren() > 0 {
			continue
		}
		if parquet.Type(*e.Type) == parquet.Types.Int96 {
			setTo(e.Type, int64(parquet.Types.FixedLenByteArray))
			e.TypeLength = new(int32(parquet.Int96SizeBytes))
			f.int96 = append(f.int96, leaf)
		}
		// arrow-go decodes shared prefixes only for bytes of any length, and those are stored alike.
		isPlainOrDecimal := e.LogicalType == nil && !e.IsSetConvertedType() || e.IsSetPrecision()
		if parquet.Type(*e.Type) == parquet.Types.FixedLenByteArray && isPlainOrDecimal && hasOnlyPrefixes(stored, leaf) {
			setTo(e.Type, int64(parquet.Types.ByteArray))
		}
		leaf++
	}
}

// hasOnlyPrefixes reports whether all the values of a column are in the encoding DELTA_BYTE_ARRAY.
func hasOnlyPrefixes(stored *metadata.FileMetaData, leaf int) (found bool) {
	for _, group := range stored.RowGroups {
		if leaf >= len(group.Columns) || group.Columns[leaf].MetaData == nil {
			return false
		}
		for _, encoding := range group.Columns[leaf].MetaData.Encodings {
			switch parquet.Encoding(encoding) {
			case parquet.Encodings.DeltaByteArray:
				found = true
			case parquet.Encodings.RLE, parquet.Encodings.BitPacked: // of the levels
			default:
				return false
			}
		}
	}
	return found
}

func setTo[T ~int64 | ~int32](to *T, v int64) { *to = T(v) }

func isList(converted fmt.Stringer) bool { return converted.String() == "LIST" }
