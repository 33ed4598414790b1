package doc

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Float returns a scalar as a number, or NaN.
func (n *Node) Float() float64 {
	text := strings.TrimSpace(n.Text)
	if f, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(f, 0) && !strings.Contains(text, "_") {
		return f
	}
	if i, err := strconv.ParseInt(text, 0, 64); err == nil && (n.Kind == Number || strings.HasPrefix(text, "0x")) {
		return float64(i)
	}
	return math.NaN()
}

// Coerced returns a scalar as a CI job gets it: an unquoted 3.10 is "3.1".
func (n *Node) Coerced() string {
	switch {
	case n.Is(Number) && !math.IsNaN(n.Float()):
		return strconv.FormatFloat(n.Float(), 'f', -1, 64)
	case n.Is(Bool):
		return strings.ToLower(n.Text)
	}
	return n.Scalar()
}

// AppendJSON adds the node to b as compact JSON, with its keys in order.
func (n *Node) AppendJSON(b []byte) []byte {
	switch n.Kind {
	case Null:
		return append(b, "null"...)
	case List:
		b = append(b, '[')
		for i, item := range n.Items {
			b = item.AppendJSON(appendComma(b, i))
		}
		return append(b, ']')
	case Map:
		b = append(b, '{')
		for i, field := range n.Fields {
			b = field.Value.AppendJSON(append(AppendString(appendComma(b, i), field.Key), ':'))
		}
		return append(b, '}')
	case Number:
		if json.Valid([]byte(n.Text)) {
			return append(b, n.Text...)
		}
		if !math.IsNaN(n.Float()) {
			return append(b, n.Coerced()...)
		}
	case Bool:
		return append(b, n.Coerced()...)
	case String:
	}
	return AppendString(b, n.Text)
}

func appendComma(b []byte, index int) []byte {
	if index == 0 {
		return b
	}
	return append(b, ',')
}

// AppendString adds text to b as a JSON string.
func AppendString(b []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // A string always has an encoding.
	return append(b, quoted...)
}

// Display returns a scalar as typed, a list of scalars joined by semicolons, and anything else as JSON.
func (n *Node) Display() string {
	if n.IsScalar() || n.Is(List) && len(n.Strings()) == len(n.Items) {
		return n.Joined()
	}
	return string(n.AppendJSON(nil))
}
