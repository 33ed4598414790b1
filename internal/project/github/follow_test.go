package github

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

// tinyShell knows "show NAME", "say TEXT", "to VARIABLE TEXT", "cat FILE" (into the output "rows") and "unread".
type tinyShell struct {
	*jobtest.Recorder
	said []string
}

// shown writes a hole as "?", and puts "~" before what is assumed.
func shown(v job.Value) string {
	content := strings.ReplaceAll(v.Text, job.Hole, "?")
	if v.Assumed {
		return "~" + content
	}
	return content
}

func (s *tinyShell) Script(p job.Process, script job.Script, at *job.Link) job.Outcome {
	for line := range strings.Lines(script.Parts[0].Text) {
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch command {
		case "show":
			s.said = append(s.said, shown(p.Env.Get(rest)))
		case "say":
			s.said = append(s.said, shown(job.Text(rest, nil)))
		case "reach":
			s.said = append(s.said, fmt.Sprint(p.Reach(), " ", p.Tolerated))
		case "to":
			variable, content, _ := strings.Cut(rest, " ")
			p.WriteFile(p.Env.Get(variable), job.Text(content+"\n", at), true)
		case "cat":
			content, _ := p.ReadFile(job.Text(rest, at))
			p.WriteFile(p.Env.Get("GITHUB_OUTPUT"), job.Join("", job.Text("rows=", at), content, job.Text("\n", at)), true)
		case "unread":
			p.CannotRead(at)
		}
	}
	return job.Done(at)
}

var otherFiles = map[string]string{
	"rows.json": `[{"n": 1}, {"n": 2}]`,
	"none.json": `[]`,
	"a/action.yml": `
inputs: {n: {default: "7"}}
outputs: {out: {value: "${{ steps.in.outputs.x }}"}}
runs:
  using: composite
  steps:
    - {id: in, shell: bash, run: "to GITHUB_OUTPUT x=${{ inputs.n }}"}
    - {shell: bash, run: show A}`,
	"js/action.yml":   "runs: {using: node20, main: a.js}",
	"loop/action.yml": "runs: {using: composite, steps: [{uses: ./loop}, {uses: ./loop}]}",
	"called.yml": `
on: {workflow_call: {inputs: {n: {type: string, default: "7"}, go: {type: boolean, default: true}}}}
jobs:
  second: {needs: first, steps: [{run: "say ${{ needs.first.outputs.n }}\nreach"}]}
  first: {if: inputs.go, outputs: {n: "${{ inputs.n }}"}}`,
	"rows.yml": `jobs: {a: {strategy: {matrix: {n: [1, 2]}}, steps: [{run: "say ${{ matrix.n }}\nreach"}]}}`,
	"self.yml": "jobs: {a: {uses: ./self.yml}}",
}

func newRun() (*job.Run, *tinyShell) {
	p, recorder := jobtest.New(otherFiles)
	shell := &tinyShell{Recorder: recorder}
	p.Effects = shell
	return p.Run, shell
}

func readJobs(source string) ([]declared.Job, error) {
	root, err := doc.ParseYAML("f", []byte(source))
	if err != nil {
		return nil, err
	}
	run, _ := newRun()
	return Read(&declared.Reader{Repository: run.Repository, NewRun: func() *job.Run {
		fresh, _ := newRun()
		return fresh
	}}, root)
}

func followCells(found declared.Job, each func(*job.Run, *tinyShell)) {
	for _, g := range found.Grids {
		for row := range g.Rows() {
			if found.Runs == nil || found.Runs(row.Fields) {
				run, shell := newRun()
				found.Follow(row.Fields, run)
				each(run, shell)
			}
		}
	}
}

func lastJob(t *testing.T, source string) declared.Job {
	t.Helper()
	jobs, err := readJobs(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return jobs[len(jobs)-1]
}

func expectSaid(t *testing.T, source, want string) {
	t.Helper()
	var said []string
	followCells(lastJob(t, source), func(run *job.Run, shell *tinyShell) {
		said = append(said, shell.said...)
		if len(run.Unread) > 0 {
			said = append(said, "unread")
		}
	})
	if got := strings.Join(said, ", "); got != want {
		t.Errorf("%s\ngives %q, want %q", source, got, want)
	}
}

func TestSteps(t *testing.T) {
	const head = "on: {workflow_dispatch: {inputs: {n: {default: 5}, flag: {type: boolean}}}}\n" +
		"env: {A: workflow, W: w}\njobs: {j: {env: {A: job}, steps: ["
	for steps, want := range map[string]string{
		`{run: "show A\nshow W\nshow GITHUB_SHA\nshow NONE"}`:                                    "job, w, ?, ",
		`{run: "to GITHUB_ENV A=later\nshow A"}, {run: show A}`:                                  "job, later",
		`{run: to GITHUB_ENV A=later}, {env: {A: step}, run: show A}`:                            "step",
		`{env: {A: "${{ vars.X }}"}, run: show A}, {run: show A}`:                                "?, job",
		`{env: "${{ fromJSON(vars.X) }}", run: show A}`:                                          "~job",
		`{if: vars.X, run: to GITHUB_ENV A=b}, {run: show A}`:                                    "?",
		`{if: inputs.flag, run: to GITHUB_ENV A=b}, {run: show A}`:                               "~job",
		`{if: inputs.flag, run: to GITHUB_ENV B=b}, {run: show B}`:                               "~",
		`{if: failure(), run: to GITHUB_ENV A=b}, {if: always(), run: show A}`:                   "job",
		`{run: "to GITHUB_ENV A<<E\nto GITHUB_ENV x=1\nto GITHUB_ENV E"}, {run: show A}`:         "x=1",
		`{run: "to GITHUB_ENV A<<E\nto GITHUB_ENV x"}, {run: "show A\nshow W"}`:                  "?, ~w",
		`{run: "to GITHUB_ENV ${{ vars.X }}"}, {env: {B: b}, run: "show A\nshow B"}`:             "~job, b",
		`{run: unread}, {run: to GITHUB_ENV B=b}, {run: "show A\nshow B"}`:                       "~job, b, unread",
		`{run: to GITHUB_PATH /a}, {run: to GITHUB_PATH /b}, {run: show PATH}`:                   "/b:/a:/usr/bin:/bin",
		`{run: "say ${{ env.A }}-${{ env.HOME }}-${{ runner.os }}\nreach"}`:                      "job--Linux, yes false",
		`{uses: x/y@v1}, {run: "say ${{ env.B }}"}`:                                              "?",
		`{run: "say ${{ inputs.n }}\nreach"}`:                                                    "5, likely false",
		`{continue-on-error: true, run: reach}, {run: reach}`:                                    "yes true, yes false",
		`{working-directory: /x/../y, run: show PWD}`:                                            "/y",
		`{id: s, run: to GITHUB_OUTPUT x=1}, {run: "say ${{ steps.s.outputs.x }}"}`:              "1",
		`{id: s, run: unread}, {run: "say ${{ steps.s.outputs.x }}"}`:                            "?, unread",
		`{id: s, uses: actions/cache@v4}, {if: steps.s.outputs.cache-hit != 'true', run: reach}`: "maybe false",
		`{id: s, uses: ./a, env: {A: outer}}, {run: "say ${{ steps.s.outputs.out }}"}`:           "outer, 7",
		`{id: s, uses: $/a, with: {N: 8}}, {run: "say ${{ steps.s.outputs.out }}"}`:              "job, 8",
		`{uses: actions/checkout@v4, with: {path: src}}, {uses: ./src/a}`:                        "job",
		`{uses: actions/checkout@v4, with: {repository: x/y}}, {uses: ./a}`:                      "unread",
		`{uses: actions/checkout@v4, with: {repository: x/y, path: y}}, {uses: ./a}`:             "job",
		`{uses: actions/checkout@v4, with: {ref: v1}}, {run: reach}`:                             "likely false",
		`{uses: actions/checkout@v4, with: {ref: "${{ github.sha }}"}}, {run: reach}`:            "yes false",
		`{uses: ./js}, {run: show A}`:                                                            "~job, unread",
		`{uses: ./loop}`:                                                                         "unread",
		`{shell: 'su me -c "bash -e {0}"', run: reach}`:                                          "likely false",
		`{shell: 'su me {0}', run: reach}`:                                                       "likely false",
		`{shell: python, run: say no}`:                                                           "unread",
	} {
		expectSaid(t, head+steps+"]}}", want)
	}
}

func TestJobs(t *testing.T) {
	const (
		reach = "steps: [{run: reach}]"
		sayN  = `steps: [{run: "say ${{ matrix.n }}\nreach"}]`
		plan  = `a: {outputs: {rows: "${{ steps.s.outputs.rows }}"}, steps: [{id: s, run: cat rows.json}]}, ` +
			`b: {needs: a, strategy: {matrix: {include: "${{ fromJSON(needs.a.outputs.rows) }}"}}, ` + sayN + "}"
	)
	for jobs, want := range map[string]string{
		"a: {if: '${{ false }}', " + reach + "}":                                    "",
		"a: {if: vars.X, " + reach + "}":                                            "yes false",
		"a: {if: failure(), " + reach + "}":                                         "yes false",
		"a: {if: false}, b: {needs: a, " + reach + "}":                              "",
		"a: {if: false}, b: {needs: a, if: '!cancelled()', " + reach + "}":          "yes false",
		"a: {if: matrix.n == 2, strategy: {matrix: {n: [1]}}, " + sayN + "}":        "1, yes false",
		"a: {strategy: {matrix: {n: [1], exclude: '${{ vars.X }}'}}, " + sayN + "}": "1, maybe false",
		"a: {continue-on-error: true, " + reach + "}":                               "yes true",
		"a: {uses: ./called.yml}":                                                   "7, yes false",
		"a: {uses: ./called.yml, with: {n: 8, go: '${{ vars.X }}'}}":                "8, maybe false",
		"a: {uses: ./called.yml, with: {go: false}}":                                "",
		"a: {uses: ./rows.yml}":                                                     "1, maybe false, 2, maybe false",
		"a: {uses: ./self.yml}":                                                     "unread",
		"a: {uses: x/y/z.yml@v1}":                                                   "unread",
		plan:                                                                        "1, yes false, 2, yes false",
		strings.Replace(plan, "id: s,", "id: s, if: vars.X,", 1):                    "1, likely false, 2, likely false",
		strings.Replace(plan, "rows.json", "none.json", 1):                          "",
	} {
		expectSaid(t, "jobs: {"+jobs+"}", want)
	}
	for row := range lastJob(t, "jobs: {"+plan+"}").Grids[0].Rows() {
		if pos := row.Fields[0].Value.Pos; pos.File != "rows.json" {
			t.Errorf("a cell stands at %s", pos)
		}
	}
}

func TestMachinesAndSettings(t *testing.T) {
	for body, want := range map[string]string{
		"runs-on: [a, '${{ vars.X }}']":                      "runner a ?",
		"runs-on: {group: g, labels: a}, container: ''":      "runner a",
		"runs-on: a, container: '${{ vars.X }}'":             "runner a, container ?",
		"container: {image: i, env: {A: 1}}, env: {B: 3.10}": "runner ?, container i, A=1, B=3.1",
		"container: {image: i, env: {A: 1}}, env: {A: 2}":    "runner ?, container i, A=2",
		"steps: [{if: vars.X, env: {A: 1}}, {uses: ./a}]":    "runner ?, A=~1, n=7",
		"uses: x/y/z.yml@v1, with: {cuda: '12.4'}":           "runner ?, cuda=12.4",
	} {
		followCells(lastJob(t, "jobs: {a: {"+body+"}}"), func(run *job.Run, shell *tinyShell) {
			seen := slices.Clone(shell.Calls)
			for _, setting := range run.Settings {
				seen = append(seen, setting.Name+"="+shown(setting.Value))
			}
			if got := shown(job.Text(strings.Join(seen, ", "), nil)); got != want || run.Main.Machine == nil {
				t.Errorf("%s gives %q, want %q and a main process", body, got, want)
			}
		})
	}
}

func BenchmarkFollow(b *testing.B) {
	for _, shape := range []struct{ name, head, line string }{
		{"steps", "jobs:\n a:\n  steps:\n", "  - {id: s%d, if: vars.X, env: {A: b}, run: to GITHUB_OUTPUT x=1}\n"},
		{"jobs", "jobs:\n", " j%d: {needs: j0, steps: [{run: say a}]}\n"},
		{"variables", "jobs:\n a:\n  steps: [{run: say a}]\n  env:\n", "   V%d: ${{ github.job }}\n"},
	} {
		for _, count := range []int{500, 5000} {
			var source strings.Builder
			for i := range count {
				fmt.Fprintf(&source, shape.line, i)
			}
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					jobs, err := readJobs(shape.head + source.String())
					if err != nil {
						b.Fatal(err)
					}
					for _, found := range jobs {
						followCells(found, func(*job.Run, *tinyShell) {})
					}
				}
			})
		}
	}
}
