package stored

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	type counter struct{ Count int }
	var got counter
	err := Decode("f", []byte(`{"schema": 1, "count": 2}`), "a counter", 1, &got, "count")
	if err != nil || got.Count != 2 {
		t.Errorf("got %v and the error %v", got, err)
	}
	for source, want := range map[string]string{
		`{"count": 2}`:                 `no "schema" number`,
		`{"schema": 2}`:                "schema 2 is newer",
		`{"schema": 1, "count": null}`: `it has no "count"`,
		`{"schema": 1, "count": "2"}`:  "cannot be a JSON string",
		"{\n!":                         "f:2:",
	} {
		err := Decode("f", []byte(source), "a counter", 1, &got, "count")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", source, err, want)
		}
	}
}
