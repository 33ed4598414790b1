package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
)

func merge(t *testing.T, rows Table, source string) (Table, error) {
	t.Helper()
	root, err := doc.ParseTOML(
		"t.toml",
		[]byte(source+"\n[schema]\nby_version = true\nversion = ['max']\ntext = ['kind']"),
	)
	if err != nil {
		t.Fatal(err)
	}
	return rows.Merge(ReadSchema("kit", root.Get("schema")), root.Get("kit"))
}

func TestARowChangesOnlyTheColumnsThatItNames(t *testing.T) {
	before, _ := merge(t, nil, `kit."10.0" = { max = 8, kind = "old" }`)
	after, err := merge(t, before, "kit.'10.0' = { max = 9 }\nkit.'9.2' = { max = 7, unverified = ['max'] }")
	if err != nil || !slices.Equal(after.IDs(), []string{"9.2", "10.0"}) {
		t.Fatalf("the rows are %v: %v", after.IDs(), err)
	}
	if changed := after.Get("10.0").Columns; changed["max"].Text != "9" || changed["kind"].Text != "old" {
		t.Errorf("10.0 has %v", changed)
	}
	if before.Get("10.0").Columns["max"].Text != "8" || !after.Get("9.2").Columns["max"].Unverified {
		t.Error("the older table changed, or a column lost its mark")
	}
}

func TestABadRowIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		`kit."1.0" = { mxa = 1 }`: `did you mean "max"`, `kit."1.0" = { max = "high" }`: "max must be a version",
		`kit.one = {}`: "named by its version", `kit.1.0 = {}`: "in quotes",
		`kit."1.0" = { unverified = ["max"] }`: "does not set",
	} {
		if _, err := merge(
			t,
			nil,
			source,
		); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.HasPrefix(err.Error(), "t.toml:1:") {
			t.Errorf("%s gives %v, want %q", source, err, want)
		}
	}
}
