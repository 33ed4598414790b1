package github

import (
	"testing"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

func parse(t *testing.T, source string) *doc.Node {
	t.Helper()
	root, err := doc.ParseYAML("f", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestExpressions(t *testing.T) {
	const unknown = "only a run knows"
	s := &scope{
		contexts: map[string]*doc.Node{"matrix": parse(t, "{cuda: '12.4', archs: [80, 90]}")},
		parsed:   map[string]actionlint.ExprNode{},
	}
	for source, want := range map[string]string{
		"matrix.cuda == 12.4":                "true",
		"matrix.missing || 'other'":          "other",
		"matrix.archs[1] > 90":               "false",
		"matrix.archs[1] >= 90":              "true",
		"'a' < 'B' && 2 <= 2":                "true",
		"format('cu{0}', matrix.cuda)":       "cu12.4",
		"join(matrix.archs, ';')":            "80;90",
		"contains(matrix.archs, 8)":          "false",
		"contains(fromJSON('[80]'), '80')":   "true",
		"startsWith(matrix.cuda, '12')":      "true",
		"github.ref == 'main'":               unknown,
		"github.ref && endsWith('abc', 'x')": "false",
	} {
		got := unknown
		if value := s.expand(text("${{ "+source+" }}", doc.Pos{})); value != nil {
			got = value.Coerced()
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", source, got, want)
		}
	}
}

func TestJobsGiveFacts(t *testing.T) {
	const callee = "jobs: {inner: {env: {CUDAHOSTCXX: 'g++-${{ inputs.n }}'}}}"
	reader := &declared.Reader{
		Knowledge: toolchains.Builtin(),
		Load:      func(string) (*doc.Node, error) { return parse(t, callee), nil },
		BypassIn:  func() string { return "" },
	}
	for _, test := range []struct {
		job, want string
		basis     toolchains.Basis
	}{
		{"runs-on: ubuntu-22.04", "os=ubuntu-22.04", toolchains.Assumed},
		{"runs-on: ubuntu-22.04, container: 'debian:12'", "image=debian:12", toolchains.Declared},
		{"steps: [{uses: a/setup-gcc@v1, with: {version: 13}}]", "compiler=gcc 13", toolchains.Declared},
		{"steps: [{uses: a/install-llvm-action@v1, with: {version: 17}}]", "compiler=clang 17", toolchains.Assumed},
		{"uses: ./callee.yml, with: {n: 12}", "cuda_host=g++-12", toolchains.Declared},
	} {
		jobs, err := Read(reader, parse(t, "jobs: {build: {"+test.job+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		facts, _ := jobs[0].Facts(nil)
		if len(facts) != 1 {
			t.Fatalf("%s gives %d facts", test.job, len(facts))
		}
		if f := facts[0]; string(f.Key)+"="+f.Value != test.want || f.Basis != test.basis {
			t.Errorf("%s gives %+v", test.job, f)
		}
	}
}

func TestEverySetupInputGivesAFact(t *testing.T) {
	root, err := doc.ParseTOML("actions.toml", actionsTOML)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range root.Get("setup").Each() {
		if err := row.Expect("a set-up input", "action", "input", "axis", "guess"); err != nil {
			t.Error(err)
		}
		reader := &declared.Reader{Knowledge: toolchains.Builtin()}
		if key, _, _ := reader.Interpret(row.Get("axis").Scalar(), "12"); key == "" {
			t.Errorf("%s: the axis names no fact", row.Pos)
		}
	}
}
