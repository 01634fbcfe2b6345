package function

import (
	"bytes"
	"cmp"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

func bindStartsWith(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 2, isText) {
		return refuse(args, "two texts")
	}
	return search(args[1], "", "%", bytes.HasPrefix)
}

func bindEndsWith(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 2, isText) {
		return refuse(args, "two texts")
	}
	return search(args[1], "%", "", bytes.HasSuffix)
}

func bindContains(args []expr.Argument) (expr.Kernel, error) {
	switch {
	case len(args) == 2 && hasElements(args[0].DType):
		return bindListContains(args)
	case !are(args, 2, isText):
		return refuse(args, "two texts, a list and an element, or a map and a key")
	}
	return search(args[1], "%", "%", bytes.Contains)
}

// search looks for text. A constant becomes a pattern, which encodings and indexes can test without decoding.
func search(wanted expr.Argument, before, after string, test func(text, wanted []byte) bool) (expr.Kernel, error) {
	if wanted.Constant {
		p, err := array.Like(before + quotePattern(wanted.Value.Text()) + after)
		return matching(p), err
	}
	return expr.Kernel{Result: dtype.Bool(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		a, b, err := twoTexts(x, args)
		if err != nil {
			return nil, err
		}
		return bools(x, a.Len(), func(row int) bool { return test(a.At(row), b.At(row)) })
	}}, nil
}

var quotePattern = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace

// compileFunc returns the test of a pattern.
type compileFunc func(pattern string) (func(text []byte) bool, error)

// matchPatterns returns the kernel that tests the first argument against the second.
func matchPatterns(pattern expr.Argument, compile compileFunc) (expr.Kernel, error) {
	fixed, err := compile(pattern.Value.Text())
	return expr.Kernel{Result: dtype.Bool(), Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		a, patterns, err := twoTexts(x, args)
		if err != nil {
			return nil, err
		}
		test, last := fixed, pattern.Value.Text()
		out, allocErr := bools(x, a.Len(), func(row int) bool {
			if !pattern.Constant && err == nil && string(patterns.At(row)) != last {
				last = string(patterns.At(row))
				test, err = compile(last)
			}
			return err == nil && test(a.At(row))
		})
		return out, cmp.Or(err, allocErr)
	}}, err
}

func bindLike(ignoreCase bool) bindFunc {
	return func(args []expr.Argument) (expr.Kernel, error) {
		if !are(args, 3, isText) || !args[2].Constant || utf8.RuneCountInString(args[2].Value.Text()) > 1 {
			return refuse(args, "text, a pattern and one character to escape with")
		}
		predicate := func(pattern string) (*array.Predicate, error) {
			pattern, err := withBackslashes(pattern, args[2].Value.Text())
			if err != nil {
				return nil, err
			}
			if ignoreCase {
				pattern = strings.ToLower(pattern)
			}
			return array.Like(pattern)
		}
		if args[1].Constant && !ignoreCase {
			p, err := predicate(args[1].Value.Text())
			return matching(p), err
		}
		k, err := matchPatterns(args[1], func(pattern string) (func([]byte) bool, error) {
			p, err := predicate(pattern)
			return p.TestBytes, err
		})
		if exact := k.Eval; ignoreCase {
			k.Eval = func(x *array.Exec, args []array.Array) (array.Array, error) {
				lower, err := mapRunes(x, args[0], unicode.ToLower)
				if err != nil {
					return nil, err
				}
				return exact(x, []array.Array{lower, args[1]})
			}
		}
		return k, err
	}
}

// withBackslashes respells a pattern that escapes with another character, or with none.
func withBackslashes(pattern, escape string) (string, error) {
	var out strings.Builder
	escaped := false
	for _, r := range pattern {
		switch c := string(r); {
		case !escaped && c == escape:
			escaped = true
		case escaped || r == '\\':
			out.WriteString(quotePattern(c))
			escaped = false
		default:
			out.WriteRune(r)
		}
	}
	if escaped {
		return "", format.Invalidf("pattern %.40q ends with its escape character", pattern)
	}
	return out.String(), nil
}

func bindRegexp(args []expr.Argument) (expr.Kernel, error) {
	var flags string
	if are(args, 3, isText) && args[2].Constant && strings.Trim(args[2].Value.Text(), "is") == "" {
		flags, args = "(?"+args[2].Value.Text()+")", args[:2]
	}
	if !are(args, 2, isText) {
		return refuse(args, "text, a regular expression and perhaps the options 'i' and 's'")
	}
	return matchPatterns(args[1], func(pattern string) (func([]byte) bool, error) {
		// Matching takes up to a step for each instruction at each character.
		const mostInstructions = 2000
		parsed, err := syntax.Parse(flags+pattern, syntax.Perl)
		if err != nil {
			return nil, format.Invalidf("%w", err)
		}
		if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > mostInstructions {
			return nil, format.Limitf("a regular expression may come to at most %d characters and operators", mostInstructions)
		}
		re, err := regexp.Compile(flags + pattern)
		return re.Match, err
	})
}
