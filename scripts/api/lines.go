package main

import (
	"fmt"
	"go/types"
	"strings"
)

// lister gathers the lines of one package.
type lister struct {
	pkg    *types.Package
	module string
	lines  []string
}

func packageLines(pkg *types.Package, module string) []string {
	l := lister{pkg: pkg, module: module + "/"}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			l.add("const %s %s = %s", name, l.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			l.add("var %s %s", name, l.spell(object.Type()))
		case *types.Func:
			l.add("func %s%s", name, l.signature(object.Signature()))
		case *types.TypeName:
			l.addType(name, object.Type())
		}
	}
	return l.lines
}

func (l *lister) add(text string, args ...any) {
	l.lines = append(l.lines, strings.TrimPrefix(l.pkg.Path(), l.module)+": "+fmt.Sprintf(text, args...))
}

func (l *lister) addType(name string, t types.Type) {
	declared := name
	if named, ok := t.(*types.Named); ok {
		declared += l.typeParams(named.TypeParams())
	}
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		l.addInterface(declared, underlying)
		return
	case *types.Struct:
		l.add("type %s struct", declared)
		if types.Comparable(t) {
			l.add("type %s is comparable", name)
		}
		for field := range underlying.Fields() {
			if field.Exported() {
				l.add("field %s.%s %s", name, field.Name(), l.spell(field.Type()))
			}
		}
	default:
		l.add("type %s %s", declared, l.spell(underlying))
	}
	ofValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		receiver, f := name, method.Obj()
		if ofValue.Lookup(f.Pkg(), f.Name()) == nil {
			receiver = "*" + name
		}
		if f.Exported() {
			l.add("method (%s) %s%s", receiver, f.Name(), l.signature(method.Type().(*types.Signature)))
		}
	}
}

func (l *lister) addInterface(name string, t *types.Interface) {
	if !t.IsMethodSet() {
		l.add("type %s %s", name, l.spell(t))
		return
	}
	var methods []string
	for method := range t.Methods() {
		if method.Exported() {
			methods = append(methods, method.Name())
			l.add("method (%s) %s%s", name, method.Name(), l.signature(method.Signature()))
		}
	}
	if len(methods) < t.NumMethods() {
		methods = append(methods, "unexported")
	}
	l.add("type %s interface { %s }", name, strings.Join(methods, ", "))
}

// spell writes a type without the names of parameters, which promise nothing.
func (l *lister) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		return "func" + l.signature(t)
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	}
	return types.TypeString(t, func(other *types.Package) string {
		if other == l.pkg {
			return ""
		}
		return strings.TrimPrefix(other.Path(), l.module)
	})
}

func (l *lister) signature(s *types.Signature) string {
	params, results := l.tuple(s.Params()), l.tuple(s.Results())
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := l.typeParams(s.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	if len(results) > 1 {
		return text + " (" + strings.Join(results, ", ") + ")"
	}
	return strings.Join(append([]string{text}, results...), " ")
}

func (l *lister) tuple(t *types.Tuple) (spelled []string) {
	for v := range t.Variables() {
		spelled = append(spelled, l.spell(v.Type()))
	}
	return spelled
}

func (l *lister) typeParams(list *types.TypeParamList) string {
	var params []string
	for p := range list.TypeParams() {
		params = append(params, p.Obj().Name()+" "+l.spell(p.Constraint()))
	}
	if params == nil {
		return ""
	}
	return "[" + strings.Join(params, ", ") + "]"
}
