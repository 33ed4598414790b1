package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/fact/gpulist"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// Probed is a snapshot with what is wrong among its facts.
type Probed struct {
	*snapshot.Snapshot
	Findings []Finding `json:"findings"`
}

// Examine judges an environment's own facts.
func Examine(s *snapshot.Snapshot, knowledge *toolchains.Knowledge) Probed {
	p := Probed{Snapshot: s, Findings: []Finding{}}
	facts, adviser := s.Cell(), knowledge.NewAdviser(nil)
	for _, finding := range knowledge.Judge(facts).Findings {
		if finding.Rule.ID != "nothing-checked" {
			p.Findings = append(p.Findings, findingOf(finding, adviser.Fixes(finding, facts)))
		}
	}
	return p
}

// Text writes the facts with their origins, the compilers, and the findings.
func (p Probed) Text(t Terminal) {
	for _, key := range p.Keys() {
		fact := p.Facts[key]
		isDependent := fact.State != snapshot.Present && strings.HasPrefix(string(key), "cuda_") && p.Facts[toolchains.CUDA].State != snapshot.Present
		if key == toolchains.GPU && gpulist.IsMixed(fact.Details) {
			fact.From += "; visible: " + cmp.Or(visibleNames(fact), "none")
		}
		if !isDependent && !strings.HasPrefix(string(key), "variable.") { // A broken variable is among the findings.
			t.wrap(fmt.Sprintf("%-17s %-17s ", safe.Line(string(key)), safe.Line(shown(fact))), cmp.Or(fact.Reason, fact.From))
		}
	}
	if len(p.Compilers) > 0 {
		t.blank()
		t.line("Compilers:")
	}
	for _, c := range p.Compilers {
		t.wrap("  ", strings.TrimSpace(fmt.Sprintf("%-16s %s", cmp.Or(c.Name(), "could not look"), c.Path)))
		if about := aboutCompiler(&c); about != "" {
			t.wrap("    ", about)
		}
	}
	if len(p.Packages) > 0 {
		t.blank()
		t.line("Packages:")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Packages)) {
		t.wrap("  ", fmt.Sprintf("%s %s, %s", name, p.Packages[name].Value, p.Packages[name].From))
	}
	t.blank()
	for _, note := range p.Notes {
		t.wrap("Note: ", note)
	}
	for _, f := range p.Findings {
		f.write(t)
	}
	if len(p.Findings) == 0 {
		t.line("No rule finds a fault among these facts.")
	}
}

func (f Finding) write(t Terminal) {
	t.wrap(strings.Replace(f.Severity, "fail", "FAIL", 1)+"  ", f.Rule+": "+f.Message)
	t.toolError("  ", f.Error)
	t.wrap("  fix:   ", f.Fix)
}

func shown(fact snapshot.Fact) string {
	if fact.State == snapshot.Present {
		return cmp.Or(fact.Value, `""`)
	}
	return strings.ReplaceAll(string(fact.State), "-", " ")
}

func aboutCompiler(c *snapshot.Compiler) string {
	var parts []string
	for _, part := range [][2]string{
		{"", c.Target}, {"", c.DefaultStd}, {"", c.Library}, {"ABI ", c.ABI}, {"glibc ", c.Glibc}, {"calls ", c.Host},
		{"gcc up to ", c.Details["gcc_max"]}, {"clang up to ", c.Details["clang_max"]},
		{"targets ", strings.ReplaceAll(c.Details["targets"], "sm_", "")},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	if c.Problem != "" && c.Version == "" {
		parts = append(parts, c.Problem)
	}
	return strings.Join(parts, ", ")
}

// Defines writes the macros of the compiler that a build would pick, as -dM does.
func (p Probed) Defines(t Terminal) {
	compiler := p.Picked(toolchains.Compiler)
	if compiler == nil || len(compiler.Defines) == 0 {
		t.line(fmt.Sprintf("// The %s shows no compiler's defines.", p.Kind))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(compiler.Defines)) {
		t.line("#define " + name + " " + compiler.Defines[name])
	}
}

// Difference is what changed between two environments.
type Difference struct {
	Schema  int               `json:"schema"`
	Changes []snapshot.Change `json:"changes"`
	Cells   []VerdictChange   `json:"cells,omitempty"`
}

// VerdictChange is a cell that one environment gives another verdict than the other.
type VerdictChange struct {
	Job     string             `json:"job,omitempty"`
	Values  matrix.Values      `json:"values"`
	Before  toolchains.Verdict `json:"before"`
	After   toolchains.Verdict `json:"after"`
	Message string             `json:"message,omitempty"`
}

// Compare diffs two environments, and the same matrices as judged in each.
func Compare(before, after *snapshot.Snapshot, inBefore, inAfter []*matrix.Matrix) Difference {
	d := Difference{Schema: Schema, Changes: append([]snapshot.Change{}, snapshot.Diff(before, after)...)}
	for i, m := range inBefore {
		var verdicts []toolchains.Verdict
		for cell := range m.Cells() {
			verdicts = append(verdicts, cell.Verdict)
		}
		for cell := range inAfter[i].Cells() {
			if change := (VerdictChange{Job: m.Job, Values: cell.Values, Before: verdicts[0], After: cell.Verdict}); change.Before != change.After {
				if len(cell.Findings) > 0 {
					change.Message = cell.Findings[0].Message
				}
				d.Cells = append(d.Cells, change)
			}
			verdicts = verdicts[1:]
		}
	}
	return d
}

// Differs reports whether anything is known to differ.
func (d Difference) Differs() bool {
	return len(d.Cells) > 0 || slices.ContainsFunc(d.Changes, func(c snapshot.Change) bool { return c.Impact != snapshot.NotCompared })
}

// Text writes the changes under what they can break.
func (d Difference) Text(t Terminal) {
	const mostIncidental = 20
	headings := map[snapshot.Impact]string{
		snapshot.BreaksABI: "May break the ABI:", snapshot.ChangesBuild: "Changes the build:", snapshot.ChangesRun: "Changes what can run:",
		snapshot.Incidental: "Other:", snapshot.NotCompared: "Not compared, because one side could not look:",
	}
	var impact snapshot.Impact
	count := 0
	for _, c := range d.Changes {
		count++
		if c.Impact != impact {
			impact, count = c.Impact, 1
			t.line(headings[impact])
		}
		if count <= mostIncidental || impact != snapshot.Incidental {
			t.wrap("  ", fmt.Sprintf("%-15s %s -> %s", c.Key, shown(c.Before), shown(c.After)))
		} else if count == mostIncidental+1 {
			t.line("  and more; --format json lists each")
		}
	}
	if len(d.Cells) > 0 {
		t.line("Cells that change verdict:")
	}
	for _, c := range d.Cells {
		t.wrap("  ", strings.TrimSuffix(fmt.Sprintf("%s -> %s  %s: %s", c.Before, c.After, strings.TrimSpace(c.Job+" "+c.Values.String()), c.Message), ": "))
	}
	if !d.Differs() {
		t.line("No difference.")
	}
}

// Starter returns a matrix file for the toolchains of an environment.
func Starter(s *snapshot.Snapshot, knowledge *toolchains.Knowledge) (string, error) {
	values := map[toolchains.Key][]string{}
	for _, c := range s.Compilers {
		key, parts := toolchains.Compiler, strings.Split(c.Name(), ".")
		text := parts[0]
		if c.Family == "nvcc" || c.Family == "msvc" {
			text = strings.Join(parts[:min(2, len(parts))], ".")
		}
		if c.Family == "nvcc" {
			key, text = toolchains.CUDA, strings.TrimPrefix(text, "nvcc ")
		}
		if _, err := knowledge.Read(key, text); err == nil && c.Version != "" && !slices.Contains(values[key], `"`+text+`"`) {
			values[key] = append(values[key], `"`+text+`"`)
		}
	}
	if len(values) == 0 {
		return "", fmt.Errorf("the %s has no compiler or CUDA toolkit to start from", s.Kind)
	}
	text := "# Check it with: envprobe check\n[matrix] # an array is an axis; anything else holds for every cell\n"
	for _, key := range []toolchains.Key{toolchains.CUDA, toolchains.Compiler} {
		if len(values[key]) > 0 {
			text += fmt.Sprintf("%s = [%s]\n", key, strings.Join(values[key], ", "))
		}
	}
	text += "std = [\"17\"]\n"
	if gpu, _ := knowledge.Read(toolchains.GPU, cmp.Or(s.Facts[toolchains.GPU].Details["sm"], s.Facts[toolchains.GPU].Value)); gpu.Detail("id") != "" {
		text += fmt.Sprintf("arch = %q\n", gpu.Detail("id"))
	}
	return text, nil
}

func visibleNames(fact snapshot.Fact) string {
	var names []string
	for _, gpu := range gpulist.Visible(fact.Value, fact.Details) {
		names = append(names, gpu.Name)
	}
	return strings.Join(names, ", ")
}
