package folders

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/bridge/typename"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// nullName is the value in the name of a folder of nulls.
const nullName = "__HIVE_DEFAULT_PARTITION__"

// canName reports whether values of dt can be written in a folder's name and read back.
func canName(dt dtype.DType) bool {
	_, parses := dt.Ext().(scalar.Parser)
	return parses || dt.Width() > 0 || dt.IsBytes() || dt.Kind() == dtype.KindBool
}

// Path returns the folders that a struct of keys names, each with a slash after it.
func Path(keys scalar.Scalar) (path string, err error) {
	const longestName = 255
	for i, f := range keys.DType().Fields() {
		folder := name(f.Name, keys.Items()[i])
		if len(folder) > longestName {
			return "", format.Invalidf("the folder %.60s… would have a name of more than %d bytes", folder, longestName)
		}
		path += folder + "/"
	}
	return path, nil
}

// name returns the folder of a key's value, as in day=2026-03-01.
func name(key string, value scalar.Scalar) string {
	key = escape(key, strings.HasPrefix(key, "_") || strings.HasPrefix(key, "."))
	if value.IsNull() {
		return key + "=" + nullName
	}
	text := value.Text()
	if !value.DType().IsBytes() {
		text = value.String()
	}
	return key + "=" + escape(text, isNull(text))
}

// isNull knows DuckDB's spelling too.
func isNull(text string) bool { return text == nullName || strings.EqualFold(text, "null") }

// escape writes as %XX the characters that Hive does, those that some file system refuses, and bytes that are not UTF-8.
func escape(text string, first bool) string {
	var out strings.Builder
	valid := utf8.ValidString(text)
	for i, c := range []byte(text) {
		last := i == len(text)-1 && (c == ' ' || c == '.')
		if c < ' ' || c == 0x7f || c > 0x7f && !valid || strings.IndexByte("\"#%'*/:=?\\{[]^<>|", c) >= 0 || first && i == 0 || last {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text // another writer left its percent signs as they were
}

// column is one key's values, still escaped, for each file.
type column struct {
	name   string
	values []string
}

// Constants returns, for each of the files, the struct of the values that the key=value folders
// in its path give. With no such folder anywhere, they are nulls.
//
// The dtypes are those of the manifest above the folders, which open finds, or else fails with
// [fs.ErrNotExist]. Without one, a key is i64 or a date if all its values are, and else text.
func Constants(ctx context.Context, files []string, open func(key string) (Source, error), named typename.Named) ([]scalar.Scalar, error) {
	declared, err := DeclaredKeys(ctx, files[0], open)
	if err != nil {
		return nil, err
	}
	var columns []column
	values := func(name string) []string {
		i := slices.IndexFunc(columns, func(c column) bool { return c.name == name })
		if i < 0 {
			i, columns = len(columns), append(columns, column{name, slices.Repeat([]string{nullName}, len(files))})
		}
		return columns[i].values
	}
	for _, key := range declared {
		values(key.Name)
	}
	const mostKeys = 64
	for i, file := range files {
		for folder := range strings.SplitSeq(path.Dir(file), "/") {
			if name, value, ok := strings.Cut(folder, "="); ok {
				values(unescape(name))[i] = value
			}
		}
		if len(columns) > mostKeys {
			return nil, format.Limitf("folder names give more than %d columns", mostKeys)
		}
	}
	fields := make([]dtype.Field, len(columns))
	for i, c := range columns {
		fields[i] = dtype.Field{Name: c.name, DType: c.guess()}
		if i < len(declared) {
			if fields[i].DType, err = typename.Parse(declared[i].DType, named); err != nil {
				fields[i].DType = dtype.UTF8() // its plugin is missing
			}
		}
		fields[i].DType = fields[i].DType.WithNullable(fields[i].DType.Nullable() || slices.ContainsFunc(c.values, isNull))
	}
	return structsOf(dtype.Struct(fields...), columns, files)
}

// DeclaredKeys looks for a manifest beside each key=value folder above a file, and then beside the file.
func DeclaredKeys(ctx context.Context, file string, open func(key string) (Source, error)) ([]Key, error) {
	above := ""
	for part := range strings.SplitAfterSeq(file, "/") {
		if strings.Contains(part, "=") || !strings.HasSuffix(part, "/") {
			source, err := open(above + ManifestName)
			if err == nil {
				m, err := ReadManifest(ctx, source)
				return m.Keys, err
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		above += part
	}
	return nil, nil
}

func (c column) guess() dtype.DType {
	date, _ := temporal.Date(temporal.Days)
	for _, dt := range []dtype.DType{dtype.I64.DType(), date} {
		// A value has to print as it was written, so that 007 stays text.
		differs := func(text string) bool {
			v, err := parse(text, dt)
			return err != nil || !v.IsNull() && v.String() != text
		}
		if !slices.ContainsFunc(slices.Compact(slices.Clone(c.values)), differs) {
			return dt
		}
	}
	return dtype.UTF8()
}

func structsOf(dt dtype.DType, columns []column, files []string) (_ []scalar.Scalar, err error) {
	structs, items := make([]scalar.Scalar, len(files)), make([]scalar.Scalar, len(columns))
	for i := 0; i < len(files) && len(columns) > 0; i++ {
		if i > 0 && path.Dir(files[i]) == path.Dir(files[i-1]) {
			structs[i] = structs[i-1]
			continue
		}
		for j, f := range dt.Fields() {
			if items[j], err = parse(columns[j].values[i], f.DType); err != nil {
				return nil, format.Invalidf("%s: the folder of %s does not name a value of %s: %w", files[i], f.Name, f.DType, err)
			}
		}
		if structs[i], err = scalar.Composite(dt, items...); err != nil {
			return nil, err
		}
	}
	return structs, nil
}

func parse(escaped string, dt dtype.DType) (scalar.Scalar, error) {
	switch text := unescape(escaped); {
	case isNull(escaped):
		return scalar.Null(dt), nil
	case dt.Kind() == dtype.KindUTF8:
		return scalar.UTF8(text)
	case dt.Kind() == dtype.KindBinary:
		return scalar.Binary([]byte(text)), nil
	case dt.Kind() == dtype.KindBool:
		v, err := strconv.ParseBool(text)
		return scalar.Bool(v), err
	case dt.IsFloat():
		v, err := strconv.ParseFloat(text, max(32, 8*dt.Width()))
		return scalar.Float(dt, v), err
	case dt.Width() > 0:
		return scalar.ParseDecimal(dt, text)
	default:
		return scalar.Parse(dt, text)
	}
}
