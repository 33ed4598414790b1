package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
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
	if _, err := r.read(depth); err != nil { // This takes the closing bracket.
		return err
	}
	if isObject {
		return n.setFields(children, false)
	}
	n.Kind, n.Items = List, children
	return nil
}
