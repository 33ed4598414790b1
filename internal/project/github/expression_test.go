package github

import (
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

func evaluated(t *testing.T, template string) value {
	t.Helper()
	matrix, err := doc.ParseYAML("f", []byte("{cuda: '12.4', archs: [80, 90], hosts: [{v: 1}, {v: 2}, {}]}"))
	if err != nil {
		t.Fatal(err)
	}
	s := scope{templates: templates{}, contexts: table{
		"matrix": valueOf(matrix, false), "vars": optional(), "guess": text("a").assuming(true),
	}}
	return s.expandText(&doc.Node{Kind: doc.String, Text: template})
}

func TestExpressions(t *testing.T) {
	for source, want := range map[string]string{
		"matrix.cuda == 12.4":                          "true",
		"matrix.missing || 'other'":                    "other",
		"matrix.archs[1] > 90":                         "false",
		"matrix.archs[1] >= 90":                        "true",
		"'a' < 'B' && 2 <= 2":                          "true",
		"format('{{cu{0}}}-{1}', matrix.cuda, vars.X)": "{cu12.4}-?",
		"format('{0}{1}', '{1}', 'x')":                 "{1}x",
		"join(matrix.archs, ';')":                      "80;90",
		"join(matrix.hosts.*.v)":                       "1,2",
		"contains(matrix.archs, 8)":                    "false",
		"contains(fromJSON('[80]'), '80')":             "true",
		"contains(needs.*.result, 'failure')":          "?",
		"toJSON(matrix.archs)":                         "[\n  80,\n  90\n]",
		"case(false, 1, matrix.cuda == '12.4', 2, 3)":  "2",
		"case(vars.X == 1, 1, 2)":                      "?",
		"startsWith(format('cu{0}', vars.X), 'c')":     "true",
		"startsWith(format('cu{0}', vars.X), 'cu1')":   "?",
		"format('cu{0}', vars.X) == 'cpu'":             "false",
		"github.ref == 'main' && endsWith('abc', 'x')": "false",
		"github.ref == 'main' && 'a' || 'b'":           "?",
		"github.ref && 'a' || 'a'":                     "a",
		"github.repository == 'x/y' && 'a' || 'b'":     "~a",
		"guess == 'b' && 'a' || 'b'":                   "~b",
		"vars.X || 'default'":                          "~default",
		"secrets.X || 'default'":                       "?",
		"!case(vars.X == 1, vars.Y && false, vars.Z)":  "?",
		"1 +": "?",
	} {
		if got := shown(evaluated(t, "${{ "+source+" }}").at(nil)); got != want {
			t.Errorf("%s gives %q, want %q", source, got, want)
		}
	}
}

func TestShells(t *testing.T) {
	for shell, want := range map[string][2]bool{
		"": {true, false}, "sh": {true, false}, "bash": {true, true}, "bash -l {0}": {false, false},
		"bash -el {0}": {true, false}, "/bin/bash --noprofile -eo pipefail {0}": {true, true},
	} {
		if script, ok := scriptFor(shell, job.Linux); !ok || [2]bool{script.ExitOnError, script.Pipefail} != want {
			t.Errorf("%q gives %+v", shell, script)
		}
	}
	if script, _ := scriptFor("", job.Windows); script.Dialect != job.PowerShell {
		t.Errorf("Windows gives %+v", script)
	}
}

func TestABlockStartsOnTheNextLine(t *testing.T) {
	root, err := doc.ParseYAML("f", []byte("- a\n- |\n  a\n  b\n- >\n  a\n  b\n"))
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range []int{1, 3, 6} {
		if part := partOf(root.Items[i], root.Items[i].Text); part.Pos.Line != line || part.IsOneLine == (i == 1) {
			t.Errorf("item %d gives %+v", i, part)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add("a ${{ format('{0}}}', env.A, matrix.hosts.*.v[0]) || toJSON(fromJSON('[1]')) }} b")
	f.Fuzz(func(t *testing.T, template string) {
		if got := evaluated(t, template).String(); !strings.Contains(template, "${{") && got != template {
			t.Errorf("%q became %q", template, got)
		}
	})
}
