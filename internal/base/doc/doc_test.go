package doc

import (
	"fmt"
	"strings"
	"testing"
)

var parsers = map[string]func(string, []byte) (*Node, error){"toml": ParseTOML, "yaml": ParseYAML, "json": ParseJSON}

func TestValuesKeepTheirTextAndPlace(t *testing.T) {
	for _, test := range []struct{ syntax, source, place string }{
		{"toml", "[a]\nb = [1, 3.10]", "f:2:9"},
		{"yaml", "a:\n  b: [1, 3.10]", "f:2:10"},
		{"json", "{\"a\":\n{\"b\": [1, 3.10,]}}", "f:2:11"},
	} {
		root, err := parsers[test.syntax]("f", []byte(test.source))
		if err != nil {
			t.Fatal(err)
		}
		value := root.Lookup("A").Get("b").Each()[1]
		if value.Text != "3.10" || value.Coerced() != "3.1" || value.Pos.String() != test.place {
			t.Errorf("%s gives %+v", test.syntax, value)
		}
	}
}

func TestTrees(t *testing.T) {
	for _, test := range []struct{ syntax, source, want string }{
		{"yaml", "[ON, no, 12_4, '1', ~, True, 0x10]", `["ON","no","12_4","1",null,true,16]`},
		{"yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", `{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}`},
		{"yaml", "spec: 1\n---\njob: 2", `{"job":2}`},
		{"toml", "[[a]]\nx.y = 1\n[[a]]\nz = {w = true}", `{"a":[{"x":{"y":1}},{"z":{"w":true}}]}`},
		{"json", `{"a": ",]\"", "b": [],}`, `{"a":",]\"","b":[]}`},
	} {
		root, err := parsers[test.syntax]("f", []byte(test.source))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(root.AppendJSON(nil)); got != test.want {
			t.Errorf("%q gives %s, want %s", test.source, got, test.want)
		}
	}
}

func TestAWideTableKeepsEachKeyOnce(t *testing.T) {
	const width = 50
	var source strings.Builder
	for i := range 2 * width {
		fmt.Fprintf(&source, "key%d.leaf%d = 1\n", i%width, i)
	}
	root, err := ParseTOML("f", []byte(source.String()))
	if err != nil || len(root.Fields) != width || len(root.Leaves()) != 2*width {
		t.Errorf("got %v and the error %v", root, err)
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for _, test := range []struct{ syntax, source, want string }{
		{"toml", "a = 1.2.3", "in quotes"},
		{"toml", strings.Repeat("a.", MaxDepth+1) + "a = 1", "limit of 64 levels"},
		{"yaml", "a: 1\na: 2", `f:2:1: the key "a" is already on line 1`},
		{"yaml", "a: &a [*a]", "f:1:8: the alias *a refers to itself"},
		{"json", "[1] 2", "f:1:5: more text"},
		{"json", "[1", "ends too early"},
	} {
		_, err := parsers[test.syntax]("f", []byte(test.source))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q gives %v, want %q", test.source, err, test.want)
		}
	}
}
