package text

import (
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

// shape gathers what the values at one place in the rows are. That of CSV has a field for each column, and no more.
type shape struct {
	guess
	spelling
	name  string
	kinds jsonKinds
	// earliest is the first value, and odd the first of a second kind.
	earliest, odd sighting
	element       *shape
	fields        []*shape
	byName        map[string]*shape
	// objects counts the objects here, members their keys, and parent which of the parent's last had this key.
	objects, members, parent int
}

// survey is the state of one pass over the rows.
type survey struct {
	line    int
	scratch number
	shapes  int
}

func (sh *shape) see(t *tokens, i, depth int, s *survey) (err error) {
	kind := t.list[i].kind
	switch {
	case kind == 0 || sh.kinds&jsonFreeform != 0:
		return nil
	case kind == jsonString, kind == jsonNonFinite:
		kind = sh.seeString(t, i, s.line)
	case kind == jsonNumber:
		sh.seeNumeral(t.raw(i), s)
	case kind == jsonBool:
	case depth > maxShapeDepth:
		kind = jsonFreeform
	case kind == jsonArray:
		err = sh.seeArray(t, i, depth, s)
	default:
		err = sh.seeObject(t, i, depth, s)
	}
	if sh.kinds&kind == 0 {
		sh.earliest.note(s.line, t.raw(i))
		if sh.kinds != 0 && kind != jsonNonFinite {
			sh.odd.note(s.line, t.raw(i))
		}
		sh.kinds |= kind
	}
	return err
}

func (sh *shape) seeNumeral(numeral []byte, s *survey) {
	if plain, ok := parsePlain(numeral); ok {
		sh.point.addPlain(plain)
		return
	}
	sh.point.record(s.scratch.parse(numeral, '.'), s.line, numeral)
	sh.point.add(&s.scratch)
}

func (sh *shape) seeString(t *tokens, i, line int) jsonKinds {
	sh.values++
	mayBeMoment := sh.alive(&sh.dayFirst.reading) || sh.alive(&sh.monthFirst.reading)
	if !mayBeMoment && sh.kinds&jsonString != 0 {
		return jsonString
	}
	text, _ := t.text(i) // what is wrong with it shows when it is stored
	if mayBeMoment {
		sh.seeMoment(text, line)
	}
	if len(text) <= len("+infinity") && isNonFinite(text) {
		sh.seeNonFinite()
		return jsonNonFinite
	}
	return jsonString
}

func (sh *shape) seeArray(t *tokens, array, depth int, s *survey) error {
	if sh.element == nil {
		sh.element = &shape{name: sh.name}
	}
	for i := array + 1; i < int(t.list[array].next); i = int(t.list[i].next) {
		if err := sh.element.see(t, i, depth+1, s); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shape) seeObject(t *tokens, object, depth int, s *survey) error {
	sh.objects++
	for i, nth := object+1, 0; i < int(t.list[object].next); i, nth = int(t.list[i+1].next), nth+1 {
		key, err := t.text(i)
		if err != nil {
			return err
		}
		// Keys mostly come in the same order each time.
		var field *shape
		if nth < len(sh.fields) && sh.fields[nth].name == string(key) {
			field = sh.fields[nth]
		} else {
			field = sh.byName[string(key)]
		}
		switch {
		case field != nil && field.parent == sh.objects:
			return format.Invalidf("an object has the key %.40q twice", key)
		case field != nil:
		case depth > 0 && (len(sh.fields) == maxShapeKeys || s.shapes >= maxColumns):
			sh.becomeFreeform()
			return nil
		case len(sh.fields) == maxColumns:
			return errTooManyKeys
		default:
			field = sh.addField(string(key))
			s.shapes++
		}
		field.parent = sh.objects
		sh.members++
		if err := field.see(t, i+1, depth+1, s); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shape) becomeFreeform() { sh.kinds, sh.fields, sh.byName = jsonFreeform, nil, nil }

func (sh *shape) addField(name string) *shape { return sh.adopt(&shape{name: name}) }

func (sh *shape) adopt(field *shape) *shape {
	if sh.byName == nil {
		sh.byName = map[string]*shape{}
	}
	sh.fields, sh.byName[field.name] = append(sh.fields, field), field
	return field
}

// countCells returns how many values the objects have as structs, and how many of those the text spells.
func (sh *shape) countCells() (cells, present int64) { return sh.countCellsOf(sh.objects) }

// countCellsOf counts for so many structs, since a null one has its fields too.
func (sh *shape) countCellsOf(structs int) (cells, present int64) {
	if sh.element != nil {
		cells, present = sh.element.countCells()
	}
	for _, field := range sh.fields {
		inner, spelled := field.countCellsOf(structs)
		cells, present = cells+int64(structs)+inner, present+spelled
	}
	return cells, present + int64(sh.members)
}

func (sh *shape) countShapes() (n int) {
	sh.walk(func(*shape) { n++ })
	return n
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
func (sh *shape) inferFields(prefix string, schema map[string]dtype.DType, s *settler) (_ dtype.DType, err error) {
	fields := make([]dtype.Field, len(sh.fields))
	for i, field := range sh.fields {
		dt, given := schema[field.name]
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
