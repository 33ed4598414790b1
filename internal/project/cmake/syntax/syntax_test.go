package syntax

import (
	"slices"
	"testing"
)

const sample = "#[[ a\ncomment ]] SET(a \"b c\" [=[d]]]=] -De=\"f g\" (h) $(I)) # j\nif(a)\nelseif(b)\nk()\nendif()\n"

func TestParse(t *testing.T) {
	body, err := Parse("x", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	want := []Argument{
		{Text: "a"}, {"b c", Quoted}, {"d]]", Bracket}, {Text: `-De="f g"`}, {Text: "("}, {Text: "h"}, {Text: ")"},
		{Text: "$(I)"},
	}
	if body[0].Name != "set" || !slices.Equal(body[0].Args, want) || body[1].Else.Body[0].Pos.Line != 5 {
		t.Errorf("got %+v and %+v", body[0], body[1].Else.Body[0])
	}
	for _, wrong := range []string{"if(a)", "endif()", "a(", `a(")`, "a([[)", "a b", "foreach(a)\nelse()"} {
		if _, err := Parse("x", []byte(wrong)); err == nil {
			t.Errorf("%q has no error", wrong)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, source string) {
		if body, err := Parse("x", []byte(source)); err != nil && len(err.Error()) == 0 || slices.Contains(body, nil) {
			t.Errorf("got %v, %v", body, err)
		}
	})
}
