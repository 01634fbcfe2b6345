package text

import (
	"bytes"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	jsontype "github.com/vortex/vortex/plugins/exttype/json"
)

// jsonKinds is a set of the kinds of JSON value.
type jsonKinds uint8

const (
	jsonBool jsonKinds = 1 << iota
	jsonNumber
	jsonString
	// jsonNonFinite is a string that spells NaN or an infinity, as a number cannot.
	jsonNonFinite
	jsonArray
	jsonObject
	// jsonFreeform is values that are too deep, or have too many keys, to be given a structure.
	jsonFreeform
)

const (
	maxShapeDepth = 16
	maxShapeKeys  = 1000
)

// shape gathers what the JSON values at one place in the rows are.
type shape struct {
	guess
	spelling
	name  string
	kinds jsonKinds
	// odd is the first value of a second kind.
	odd     sighting
	element *shape
	fields  []*shape
	byName  map[string]*shape
	// objects counts the objects here, and parent which of the parent's last had this key.
	objects, parent int
}

// survey is the state of one pass over the rows.
type survey struct {
	line    int
	scratch number
	shapes  int
}

func (sh *shape) see(value []byte, depth int, s *survey) (err error) {
	var kind jsonKinds
	switch c := value[0]; {
	case c == 'n' || sh.kinds&jsonFreeform != 0:
		return nil
	case c == 't' || c == 'f':
		kind = jsonBool
	case c == '"':
		kind = sh.seeString(value[1:len(value)-1], s.line)
	case c != '[' && c != '{':
		kind = jsonNumber
		sh.point.record(s.scratch.parse(value, '.'), s.line, value)
		sh.point.add(&s.scratch)
	case depth > maxShapeDepth:
		kind = jsonFreeform
	case c == '[':
		kind, err = jsonArray, sh.seeArray(value, depth, s)
	default:
		kind, err = jsonObject, sh.seeObject(value, depth, s)
	}
	if sh.kinds != 0 && sh.kinds&kind == 0 && kind != jsonNonFinite {
		sh.odd.note(s.line, value)
	}
	sh.kinds |= kind
	return err
}

func (sh *shape) seeString(text []byte, line int) jsonKinds {
	if sh.values++; sh.alive(&sh.dayFirst.reading) || sh.alive(&sh.monthFirst.reading) {
		sh.seeMoment(bytes.ReplaceAll(text, []byte(`\/`), []byte("/")), line)
	}
	if isNonFinite(text) {
		sh.seeNonFinite()
		return jsonNonFinite
	}
	return jsonString
}

func (sh *shape) seeArray(value []byte, depth int, s *survey) error {
	if sh.element == nil {
		sh.element = &shape{name: sh.name}
	}
	for element := range items(value) {
		if err := sh.element.see(element, depth+1, s); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shape) seeObject(object []byte, depth int, s *survey) error {
	sh.objects++
	for quoted, value := range members(object) {
		key, err := unquote(quoted)
		if err != nil {
			return err
		}
		field := sh.byName[string(key)]
		switch {
		case field != nil && field.parent == sh.objects:
			return format.Invalidf("an object has the key %.40q twice", key)
		case field != nil:
		case depth > 0 && (len(sh.fields) == maxShapeKeys || s.shapes >= maxColumns):
			sh.kinds, sh.fields, sh.byName = jsonFreeform, nil, nil
			return nil
		case len(sh.fields) == maxColumns:
			return format.Limitf("the rows have more than %d different keys", maxColumns)
		default:
			field = sh.addField(string(key))
			s.shapes++
		}
		field.parent = sh.objects
		if err := field.see(value, depth+1, s); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shape) addField(name string) *shape {
	if sh.byName == nil {
		sh.byName = map[string]*shape{}
	}
	field := &shape{name: name}
	sh.fields, sh.byName[name] = append(sh.fields, field), field
	return field
}

// walk visits sh and all the shapes within it.
func (sh *shape) walk(visit func(*shape)) {
	visit(sh)
	if sh.element != nil {
		sh.element.walk(visit)
	}
	for _, field := range sh.fields {
		field.walk(visit)
	}
}

// infer returns the type that holds all the values.
func (sh *shape) infer(path string, s *settler) (dt dtype.DType, err error) {
	sh.spelling = spelling{mark: '.'}
	var why string
	switch kinds := sh.kinds; {
	case kinds == jsonBool:
		dt = dtype.Bool()
	case kinds&^jsonNonFinite == jsonNumber:
		dt, why = s.numberType(&sh.guess, '.')
	case kinds&^jsonNonFinite == jsonString, kinds&^jsonNonFinite == 0:
		dt, sh.spelling, err = s.infer(path, &sh.guess)
	case kinds == jsonArray:
		dt, err = sh.element.infer(path, s)
		dt = dtype.List(dt)
	case kinds == jsonObject && len(sh.fields) > 0:
		dt, err = sh.inferFields(path+".", nil, s)
	case kinds >= jsonArray:
		dt = jsontype.DType()
	default:
		why = fmt.Sprintf("%s is unlike the values before it", sh.odd)
	}
	if why != "" {
		dt = dtype.UTF8()
		s.notef("column %q is read as text, because %s", path, why)
	}
	return dt.AsNullable(), err
}

// inferFields returns the struct of the fields, with the types that the schema gives where it does.
func (sh *shape) inferFields(prefix string, schema []dtype.Field, s *settler) (_ dtype.DType, err error) {
	fields := make([]dtype.Field, len(sh.fields))
	for i, field := range sh.fields {
		dt, given := ReadOptions{Schema: schema}.givenType(field.name)
		if given {
			err = field.spell(dt, s)
		} else {
			dt, err = field.infer(prefix+field.name, s)
		}
		if err != nil {
			return dt, err
		}
		fields[i] = dtype.Field{Name: field.name, DType: dt}
	}
	return dtype.Struct(fields...), nil
}

// spell finds the spelling of the dates, at any depth, of a shape whose type is given.
func (sh *shape) spell(dt dtype.DType, s *settler) (err error) {
	if isTemporal(dt) {
		sh.order, err = s.order(sh.name, &sh.guess)
		return err
	}
	if sh.element != nil {
		return sh.element.spell(dt.Elem(), s)
	}
	for _, f := range dt.Fields() {
		if field := sh.byName[f.Name]; field != nil && err == nil {
			err = field.spell(f.DType, s)
		}
	}
	return err
}
