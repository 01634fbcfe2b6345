package expr

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vortex/vortex/format/scalar"
)

// String returns the column as a filter spells it.
func (c Column) String() (text string) {
	for _, s := range c.steps {
		text = s.after(text)
	}
	return text
}

// after returns the text of the step below that of an operand, which is empty for the rows.
func (s step) after(operand string) string {
	switch {
	case s.storage:
		return "ext_storage(" + operand + ")"
	case operand == "":
		return quoteName(s.field)
	}
	return operand + "." + quoteName(s.field)
}

func quoteName(name string) string {
	if name != "" && identifierLen(name) == len(name) && !isReserved(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// String returns the key as [ParseOrder] reads it.
func (o Ordering) String() string {
	text := o.Value.String()
	if o.Descending {
		text += " DESC"
	}
	if o.NullsFirst {
		text += " NULLS FIRST"
	}
	return text
}

// String returns the expression as text, with names and values quoted so that [Parse] reads them back.
func (e Expr) String() string {
	if e.op == opCall {
		return e.callText()
	}
	var parts []string
	for _, child := range e.children {
		parts = append(parts, "("+child.String()+")")
	}
	for _, operand := range e.operands {
		parts = append(parts, enclosed(operand))
	}
	switch {
	case len(parts) == 0:
		return operandText(e.op == opAnd)
	case e.op == opAnd:
		return strings.Join(parts, " AND ")
	case e.op == opNot:
		return "NOT " + parts[0]
	case e.op == opIsNull:
		return parts[0] + " IS NULL"
	case e.op == opStep:
		return e.step.after(parts[0])
	case e.op == opIn:
		return fmt.Sprintf("%s IN (%s)", parts[0], strings.Join(parts[1:], ", "))
	}
	return strings.Join(parts, " "+string(e.op)+" ")
}

func (e Expr) callText() string {
	text := operandText
	if e.isOperator() {
		text = enclosed
	}
	parts := make([]string, len(e.operands))
	for i, operand := range e.operands {
		if f, ok := operand.(float64); ok {
			parts[i] = floatText(f)
		} else if i == 0 && e.name == indexName {
			parts[i] = enclosed(operand)
		} else {
			parts[i] = text(operand)
		}
	}
	switch {
	case e.isOperator() && len(parts) == 1:
		return e.name + parts[0]
	case e.isOperator():
		return strings.Join(parts, " "+e.name+" ")
	case e.name == indexName && len(parts) == 2:
		return parts[0] + "[" + parts[1] + "]"
	case e.name == castName && len(parts) == 2:
		if s, ok := e.operands[1].(scalar.Scalar); ok {
			return fmt.Sprintf("CAST(%s AS %s)", parts[0], s.DType().AsNonNullable())
		}
		return fmt.Sprintf("CAST(%s AS %v)", parts[0], e.operands[1])
	case e.name == countName && len(parts) == 0:
		return "count(*)"
	case e.name == distinctName && len(parts) == 1:
		return "count(DISTINCT " + parts[0] + ")"
	}
	return e.name + "(" + strings.Join(parts, ", ") + ")"
}

// floatText spells a float so that it is not read back as a decimal.
func floatText(f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return fmt.Sprintf("CAST('%v' AS f64)", f)
	}
	return strconv.FormatFloat(f, 'e', -1, 64)
}

func (e Expr) isOperator() bool {
	return e.op == opCall && e.name != indexName && identifierLen(e.name) == 0
}

// enclosed returns an operand's text, in parentheses if it has an operator.
func enclosed(operand any) string {
	if e, ok := operand.(Expr); ok && (e.isOperator() || e.op != opCall && e.op != opStep) {
		return "(" + e.String() + ")"
	}
	return operandText(operand)
}

func operandText(operand any) string {
	switch v := normalize(operand).(type) {
	case nil:
		return "NULL"
	case bool:
		return strings.ToUpper(strconv.FormatBool(v))
	case number:
		return v.text
	case *big.Rat:
		if digits, exact := v.FloatPrec(); exact {
			return v.FloatString(digits)
		}
		return v.RatString()
	case floatLiteral:
		return operandText(v.rat())
	case float64:
		return operandText(strconv.FormatFloat(v, 'g', -1, 64))
	case string:
		return "'" + strings.ReplaceAll(v, "'", "''") + "'"
	case []byte:
		return "X'" + hex.EncodeToString(v) + "'"
	case Literal:
		return v.Keyword + " " + operandText(v.Text)
	case scalar.Scalar:
		if plain, ok := untyped(v); ok {
			return operandText(plain)
		}
		return v.String()
	case goValue:
		if s, ok := v.value.(fmt.Stringer); ok {
			return operandText(s.String())
		}
		return fmt.Sprint(v.value)
	default:
		return fmt.Sprint(v)
	}
}

// describe names a normalized literal's type and value for a message.
func describe(v any) string {
	kind := "the literal"
	switch v := v.(type) {
	case bool:
		kind = "the bool"
	case number:
		return describe(v.exact)
	case *big.Rat:
		if kind = "the number"; v.IsInt() {
			kind = "the integer (i64)"
		}
	case floatLiteral, float64:
		kind = "the number"
	case string:
		kind = "the text (utf8)"
	case []byte:
		kind = "the binary"
	case scalar.Scalar:
		kind = "the " + v.DType().String()
	case goValue:
		kind = fmt.Sprintf("the Go %T", v.value)
	}
	return fmt.Sprintf("%s %.60s", kind, operandText(v))
}
