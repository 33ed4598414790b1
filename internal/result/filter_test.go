package result

import (
	"slices"
	"testing"

	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// mixed has more failing cells than a selection names, with an exclude and an include among them.
const mixed = `
cuda = ["11.8", "12.4", "12.9", "13.0"]
compiler = ["gcc 11", "gcc 13", "gcc 14", "gcc 15"]
arch = ["60", "80", "120"]
shard = [1, 2, 3]
exclude = [{cuda = "12.9", shard = 2}]
include = [{cuda = "12.8", compiler = "gcc 12"}]
`

func keptBy(s *Selection) (names []string) {
	for values := range s.Cells() {
		names = append(names, values.String())
	}
	return names
}

func namesOf(cells []matrix.Values) (names []string) {
	for _, values := range cells {
		names = append(names, values.String())
	}
	return names
}

func byVerdict(m *matrix.Matrix) (working, failing []matrix.Values) {
	for cell := range m.Cells() {
		if cell.Verdict == toolchains.Fail {
			failing = append(failing, slices.Clone(cell.Values))
		} else {
			working = append(working, slices.Clone(cell.Values))
		}
	}
	return working, failing
}

func TestTheSelectionIsTheCellsThatDoNotFail(t *testing.T) {
	m := parsed(t, mixed)
	working, failing := byVerdict(m)
	s := Survivors(m, false)
	if got, want := keptBy(s), namesOf(working); !slices.Equal(got, want) || s.Count != len(want) || s.Count == 0 {
		t.Errorf("kept %d cells, %q, want %q", s.Count, got, want)
	}
	if s.Failing != len(failing) || len(s.Drops) != maxDrops {
		t.Fatalf("%d cells fail and %d are named, want %d and %d", s.Failing, len(s.Drops), len(failing), maxDrops)
	}
	for i, drop := range s.Drops {
		if drop.Values.String() != failing[i].String() || !drop.Why.Fails() {
			t.Errorf("dropped %s because %s, want %s", drop.Values, drop.Why.Message, failing[i])
		}
	}
	if got := len(keptBy(Survivors(m, true))); got != len(working)+len(failing) {
		t.Errorf("keeping all kept %d cells of %d", got, len(working)+len(failing))
	}
}

func TestThinEqualsPairwise(t *testing.T) {
	m := parsed(t, mixed)
	working, _ := byVerdict(m)
	s := Survivors(m, false)
	s.Thin()
	want := namesOf(matrix.Pairwise(working))
	if got := keptBy(s); !slices.Equal(got, want) || s.Count != len(want) || s.Count >= len(working) {
		t.Errorf("kept %d of %d cells, %q, want %q", s.Count, len(working), got, want)
	}
}
