package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
)

// ParseJSON reads one JSON value. It allows the trailing comma that a script's loop leaves.
func ParseJSON(file string, source []byte) (*Node, error) {
	source = withoutTrailingCommas(source)
	r := jsonReader{decoder: json.NewDecoder(bytes.NewReader(source)), locator: newLocator(file, source)}
	r.decoder.UseNumber()
	root, err := r.read(0)
	if err == nil && len(bytes.TrimSpace(source[r.decoder.InputOffset():])) > 0 {
		return nil, r.next().Errorf("more text after the end of the JSON value")
	}
	return root, err
}

func withoutTrailingCommas(source []byte) []byte {
	source = bytes.Clone(source)
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '"':
			i = skipTo(source, i+1, []byte{'"'}, true)
		case ',':
			if rest := bytes.TrimLeft(source[i+1:], " \t\r\n"); len(rest) > 0 && (rest[0] == ']' || rest[0] == '}') {
				source[i] = ' '
			}
		}
	}
	return source
}

type jsonReader struct {
	*locator
	decoder *json.Decoder
}

// next returns the position of the coming token.
func (r *jsonReader) next() Pos {
	rest := r.source[r.decoder.InputOffset():]
	return r.at(len(r.source) - len(bytes.TrimLeft(rest, " \t\r\n,:")))
}

func (r *jsonReader) read(depth int) (*Node, error) {
	n := &Node{Pos: r.next()}
	token, err := r.decoder.Token()
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, n.Pos.Errorf("the JSON ends too early")
	case err != nil:
		return nil, n.Pos.Errorf("%w", err)
	case depth > MaxDepth:
		return nil, tooDeep(n.Pos)
	}
	switch token := token.(type) {
	case string:
		n.Kind, n.Text = String, token
	case json.Number:
		n.Kind, n.Text = Number, token.String()
	case bool:
		n.Kind, n.Text = Bool, strconv.FormatBool(token)
	case json.Delim:
		if token == '[' || token == '{' {
			return n, r.readChildren(n, token == '{', depth)
		}
	}
	return n, nil
}

func (r *jsonReader) readChildren(n *Node, isObject bool, depth int) error {
	var children []*Node
	for r.decoder.More() || isObject && len(children)%2 == 1 {
		child, err := r.read(depth + 1)
		if err != nil {
			return err
		}
		children = append(children, child)
	}
	if _, err := r.read(depth); err != nil { // the closing bracket
		return err
	} else if isObject {
		return n.setFields(children)
	}
	n.Kind, n.Items = List, children
	return nil
}

// Float returns a scalar as a number, or NaN.
func (n *Node) Float() float64 {
	text := strings.TrimSpace(n.Text)
	if f, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(f, 0) && !strings.Contains(text, "_") {
		return f
	} else if i, err := strconv.ParseInt(text, 0, 64); err == nil && (n.Kind == Number || strings.HasPrefix(text, "0x")) {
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
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return append(b, quoted...)
}

// Display returns a scalar as typed, a list of scalars joined by semicolons, and anything else as JSON.
func (n *Node) Display() string {
	if n.IsScalar() || n.Is(List) && len(n.Strings()) == len(n.Items) {
		return n.Joined()
	}
	return string(n.AppendJSON(nil))
}
