package gitlab

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

var otherFiles = map[string]string{
	"ci/top.yml":      "top: {script: top}",
	"ci/sub/deep.yml": "deep: {script: deep}",
	"bad.yml":         "a: [",
	"variables.yml":   "variables: {A: included}",
	"child.yml":       "c: {variables: {A: child}, script: c}",
	"spec.yml":        "spec: {inputs: {n: {default: 1}}}\n---\nj$[[ inputs.n ]]: {script: 'n$[[ inputs.n ]]'}",
}

// describe follows every cell, and lists what it runs and its variables. A hole is "?", and "~" marks a guess.
func describe(t *testing.T, source string) string {
	t.Helper()
	withRoot := maps.Clone(otherFiles)
	withRoot["f"] = source
	files, _ := jobtest.New(withRoot)
	jobs, err := Read(&declared.Reader{Repository: files.Repository}, parse(t, source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	var seen []string
	for _, found := range jobs {
		for row := range found.Grids[0].Rows() {
			if found.Runs(row.Fields) {
				p, recorder := jobtest.New(otherFiles)
				found.Follow(row.Fields, p.Run)
				seen = append(append(seen, recorder.Calls...), describeRun(p.Run)...)
			}
		}
		for range found.Notices {
			seen = append(seen, "notice")
		}
	}
	return strings.NewReplacer(job.Hole, "?", "runner , ", "", "script ", "").Replace(strings.Join(seen, ", "))
}

func describeRun(run *job.Run) (seen []string) {
	for _, setting := range run.Settings {
		mark := ""
		if setting.Value.Assumed {
			mark = "~"
		}
		seen = append(seen, setting.Name+"="+mark+setting.Value.Text)
	}
	if len(run.Unread) > 0 {
		seen = append(seen, "unread")
	}
	return seen
}

func TestFollow(t *testing.T) {
	const defaults = "default: {image: i, before_script: [b]}\nvariables: {A: 1, B: 2}\n"
	for source, want := range map[string]string{
		defaults + "j: {script: [[s], t], after_script: u}":                      "container i, b, s, t, u, A=1, B=2",
		defaults + "j: {script: s, inherit: {default: false, variables: false}}": "s",
		defaults + "j: {script: s, inherit: {default: [image], variables: [B]}}": "container i, s, B=2",

		"j: {image: 'i:$A', variables: {A: '${B}-$C', B: 12.0}}":                "container i:12.0-?, A=12.0-?, B=12.0",
		"j: {variables: {A: $A, B: $$A, C: {value: $B, expand: false}}}":        "A=?, B=$A, C=$B",
		"j: {tags: [$A], variables: {A: 1}, parallel: {matrix: [{A: [2, 3]}]}}": "runner 2, A=2, runner 3, A=3",

		"j: {script: s, when: never}":                                                "",
		"j: {script: s, rules: [{if: $CI_COMMIT_TAG, when: never}]}":                 "",
		"j: {script: s, rules: [{if: $CI_COMMIT_TAG, when: never}, {when: always}]}": "s",
		"j: {script: s, rules: [{exists: [none]}]}":                                  "",
		"j: {script: s, rules: [{exists: ['ci/**/*.yml']}]}":                         "s",
		"j: {parallel: {matrix: [{A: [x, y]}]}, rules: [{if: $A =~ /^X/i}]}":         "A=x",
		"j: {variables: {A: x}, only: {variables: [$A == 'y']}}":                     "",
		"j: {variables: {A: x}, except: {variables: [$A == 'y']}}":                   "A=x",
		"j: {variables: {A: 1}, rules: [{if: $X, variables: {A: 2}}]}":               "A=2",
		"j: {variables: {A: 1}, rules: [{if: $X, variables: {A: 2}}, {if: $Y}]}":     "A=?",
		"workflow: {rules: [{variables: {A: 2, B: 2}}]}\nj: {variables: {B: 3}}":     "A=2, B=3",

		".a: {script: [a]}\n.b: {extends: .a}\nj: {script: [!reference [.b, script], s]}": "a, s",
		"j: {script: [!reference [j, script], s]}":                                        "?, s",

		"include: 'ci/*.yml'":    "top",
		"include: 'ci/**.yml'":   "deep, top",
		"include: 'ci/**/*.yml'": "deep",
		"include: [none.yml, bad.yml, ../out.yml]\nj: {script: s}":                       "s, unread, notice, notice, notice",
		"include: {template: t}\nj: {extends: .a, variables: {A: 1}}":                    "A=~1, unread, notice",
		"include: {local: none.yml, rules: [{exists: [none.yml]}]}\nj: {script: s}":      "s",
		"include: {local: variables.yml, rules: [{if: $X}]}\nj: {script: s}":             "s, A=~included",
		"spec: {inputs: {n: {default: 1}}}\n---\nj: {variables: {A: '$[[ inputs.n ]]'}}": "A=~1",
		"include: variables.yml\nj: {script: s}":                                         "s, A=included",
		"include: [spec.yml, {local: spec.yml, inputs: {n: 2}}]":                         "n1, n2",
		"j: {variables: {A: parent}, trigger: {include: child.yml}}":                     "A=parent, c, A=parent",
		"j: {variables: {A: 1}, script: echo A=2 >e, artifacts: {reports: {dotenv: e}}}": "echo A=2 >e, A=~1",
	} {
		if got := describe(t, source); got != want {
			t.Errorf("%s\ngives %q, want %q", source, got, want)
		}
	}
}

func TestWhatRepeatsItselfIsBounded(t *testing.T) {
	source := ".s0: [a]\n"
	for i := range 60 {
		source += fmt.Sprintf(".s%d: [!reference [.s%d], !reference [.s%[2]d]]\n", i+1, i)
	}
	if got := describe(t, source+"j: {script: !reference [.s60]}"); !strings.HasSuffix(got, "a, ?") {
		t.Errorf("the script ends in %q", got[len(got)-10:])
	}
}

func TestAllowFailure(t *testing.T) {
	for body, want := range map[string]bool{
		"script: s": false, "allow_failure: true": true, "allow_failure: {exit_codes: 1}": true, "when: manual": true,
		"when: manual, allow_failure: false": false, "rules: [{if: $X, allow_failure: true}]": true,
	} {
		p := newPipeline(job.OpenRepository(t.TempDir()))
		field := parse(t, "j: {"+body+"}").Fields[0]
		p.top["j"] = field.Value
		d, err := p.define(field)
		if err != nil || d.mayFail(d.variablesOf(nil).rules) != want {
			t.Errorf("%s does not give %v: %v", body, want, err)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add(`($A == "x" || $B !~ /a\/b/i) && !${C} && $D != null`)
	f.Fuzz(func(t *testing.T, source string) {
		files, _ := jobtest.New(nil)
		p := newPipeline(files.Repository)
		ifUnknown := p.holds(source, func(string) job.Value { return job.Unknown(nil) })
		ifKnown := p.holds(source, func(string) job.Value { return job.Text("x", nil) })
		if ifUnknown.IsCertain() && ifKnown != ifUnknown {
			t.Errorf("%q is %v for unknown variables, but %v for known ones", source, ifUnknown, ifKnown)
		}
	})
}
