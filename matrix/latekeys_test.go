package matrix_test

import (
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

const lateKey = "late_sdk"

func init() {
	late := fact.Declaration{Key: lateKey, Form: fact.Version, Since: fact.FirstRelease + 1}
	fact.Declarations = append(fact.Declarations, late)
}

// lateUse counts what became of a matrix that uses the late key.
type lateUse struct{ cells, cellsWithFact, notices int }

func useOf(t *testing.T, m *matrix.Matrix) lateUse {
	t.Helper()
	use := lateUse{notices: len(m.Notices)}
	for cell := range m.Cells() {
		use.cells++
		if f := cell.Facts.Get(lateKey); f != nil && !fact.OwnAxis.In(f.Details) {
			use.cellsWithFact++
		}
	}
	for _, notice := range m.Notices {
		if !strings.Contains(notice.Text, "carried along as your own axis") || notice.Position.File == "" {
			t.Errorf("the notice is %v", notice)
		}
	}
	return use
}

func TestALateKeyBreaksNoStoredMatrix(t *testing.T) {
	for _, test := range []struct {
		name, source string
		want         lateUse
	}{
		{"fact", `late_sdk = ["6.1", "6.2"]`, lateUse{2, 2, 0}},
		{"near name", `late_sdks = ["a", "b"]`, lateUse{2, 0, 1}},
		{"near name in a table", `pair = [{late_sdks = "a"}, {late_sdks = "b"}]`, lateUse{2, 0, 1}},
		{"malformed", `late_sdk = ["6.1", "latest"]`, lateUse{2, 0, 1}},
		{"malformed and excluded", "late_sdk = ['old', 'new']\nexclude = [{late_sdk = 'old'}]", lateUse{1, 0, 1}},
		{"malformed in an include", "std = [17]\ninclude = [{late_sdk = 'latest'}]", lateUse{1, 0, 1}},
		{"table", `late_sdk = [{name = "a"}, {name = "b"}]`, lateUse{2, 0, 1}},
		{"list", `late_sdk = [[1, 2], [3]]`, lateUse{2, 0, 1}},
		{"list in a table", `pair = [{late_sdk = [1, 2]}]`, lateUse{1, 0, 1}},
		{"excluded list", "late_sdk = [['a'], ['b']]\nexclude = [{late_sdk = ['a']}]", lateUse{1, 0, 1}},
		{"two spellings", "late_sdk = [1]\nlate-sdk = [2]", lateUse{1, 0, 1}},
		{"own_axes", "own_axes = ['late_sdk']\nlate_sdk = [{name = 'a'}]", lateUse{1, 0, 0}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := useOf(t, parse(t, "matrix.toml", "[matrix]\n"+test.source)); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestFactsUnderACarriedKeyStillCount(t *testing.T) {
	got := verdicts(t, "[matrix]\ncompiler = 'gcc 14'\nlate_sdk = [{cuda = '12.4'}, {cuda = '12.8'}]")
	if got != "fail ok " {
		t.Error(got)
	}
}

func TestALateKeyInAPair(t *testing.T) {
	for name, test := range map[string]struct {
		pair string
		want lateUse
	}{
		"fact":      {"late_sdk=6.1", lateUse{1, 1, 0}},
		"near name": {"late_sdks=a", lateUse{1, 0, 1}},
		"malformed": {"late_sdk=latest", lateUse{1, 0, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := matrix.FromPairs(t.Context(), []string{test.pair}, matrix.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := useOf(t, m); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestALateKeyInAWorkflow(t *testing.T) {
	for name, test := range map[string]struct {
		axis string
		want lateUse
	}{
		"fact":      {"late_sdk: ['6.1']", lateUse{1, 1, 0}},
		"filler":    {"late-sdk-version: ['6.1']", lateUse{1, 1, 0}},
		"list":      {"late_sdk: [[1, 2]]", lateUse{1, 0, 0}},
		"malformed": {"late_sdk: ['6.1', latest]", lateUse{2, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			m := parse(t, "ci.yml", "jobs: {build: {strategy: {matrix: {"+test.axis+"}}}}")
			if got := useOf(t, m); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestAStoredRuleStillReadsACarriedKey(t *testing.T) {
	source := "[matrix]\nrocm = ['latest', '2']\n[[rule]]\nid = 'ours'\nwhen = { rocm = 'latest' }"
	matrices, err := matrix.Parse(t.Context(), "m.toml", []byte(source), matrix.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for cell := range matrices[0].Cells() {
		if fails := cell.Verdict == toolchains.Fail; fails != (cell.Values[0].Text() == "latest") {
			t.Errorf("%s is %s", cell.Values, cell.Verdict)
		}
	}
}
