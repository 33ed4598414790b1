package gitlab

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// maxGrowth is how many bytes variables or inputs may add to a text. Without it, variables that each repeat
// the one before would double without end.
const maxGrowth = 1 << 16

// variables are those of one cell, as they are written.
type variables struct {
	*definition
	journal  job.Journal
	written  *job.Store
	expanded map[string]job.Value
	// rules is what the job's own rules come to, and starts is false if anything certainly keeps the cell out.
	rules  decision
	starts bool
}

// variablesOf gathers a cell's variables, from the weakest source to the strongest.
func (d *definition) variablesOf(row []doc.Field) *variables {
	v := &variables{definition: d, expanded: map[string]job.Value{}}
	v.written = v.journal.NewStore()
	v.setAll(d.global("variables").Entries())
	v.setAll(d.upstream)
	workflow := d.decide(d.global("workflow").Get("rules"), v.inRule)
	workflow.apply(&v.journal, v.setRule)
	for _, name := range v.written.Names() {
		if !d.inherits("variables", name) {
			v.written.Set(name, job.Value{})
		}
	}
	v.setAll(d.node.Get("variables").Entries())
	v.setAll(row)
	v.setAll(d.upstream)
	v.rules = d.decide(d.node.Get("rules"), v.inRule)
	isSwitchedOff := d.node.Get("when").Scalar() == "never" && d.node.Get("rules") == nil
	v.starts = workflow.truth != job.No && v.rules.truth != job.No && !isSwitchedOff && d.passesFilters(v.inRule)
	v.rules.apply(&v.journal, v.setRule)
	v.setAll(d.upstream)
	return v
}

func (v *variables) setRule(rule *doc.Node) { v.setAll(rule.Get("variables").Entries()) }

func (v *variables) setAll(fields []doc.Field) {
	for _, field := range fields {
		node := field.Value
		if node.Kind == doc.Map {
			node = cmp.Or(node.Get("value"), &doc.Node{Pos: node.Pos})
		}
		content := scalarText(node)
		if isFalse(field.Value.Get("expand")) {
			content = strings.ReplaceAll(content, "$", "$$")
		}
		// A variable with a description is offered for change to whoever starts a pipeline.
		isGuess := field.Value.Get("description") != nil || v.guesses[node] || v.reported[field.Key]
		v.written.Set(field.Key, job.Text(content, v.at.Then(node.Pos, "sets "+field.Key)).Assuming(isGuess))
	}
}

// inRule returns a variable for a rule. One that the files do not set may come from GitLab or the project's settings.
func (v *variables) inRule(name string) job.Value {
	written := v.written.Get(name)
	if !written.IsSet || strings.Contains(written.Text, "$") && !strings.HasPrefix(written.Text, "/") {
		return job.Unknown(nil)
	}
	return written
}

// get returns a variable with those in it filled in.
func (v *variables) get(name string) job.Value {
	if done, ok := v.expanded[name]; ok {
		return done
	}
	written := v.written.Get(name)
	v.expanded[name] = job.Unknown(written.At) // This ends a cycle, and stands for a variable that no file sets.
	if written.IsSet {
		v.expanded[name] = v.expand(written)
	}
	return v.expanded[name]
}

// expand fills in $NAME and ${NAME}. $$ stands for one dollar sign.
func (v *variables) expand(written job.Value) job.Value {
	added, isGuess := 0, false
	content := os.Expand(written.Text, func(name string) string {
		if name == "$" {
			return name
		}
		value := v.get(name)
		if added+len(value.Text) > maxGrowth {
			return job.Hole
		}
		added, isGuess = added+len(value.Text), isGuess || value.Assumed
		return value.Text
	})
	return written.With(content).Assuming(isGuess)
}

// expandNode fills in an image's name or a tag.
func (v *variables) expandNode(n *doc.Node, what string) job.Value {
	return v.expand(job.Text(scalarText(n), v.at.Then(n.Pos, what)).Assuming(v.guesses[n]))
}

var assignedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:echo|printf) +["']?(\w+)=`) })

// noteReported finds the variables that a job writes to a dotenv report, which outranks the files in later jobs.
func (d *definition) noteReported() {
	if d.node.Get("artifacts").Get("reports").Get("dotenv") == nil {
		return
	}
	for _, part := range slices.Concat(d.commands, d.afterwards) {
		for _, match := range assignedName().FindAllStringSubmatch(part.Text, -1) {
			d.reported[match[1]] = true
		}
	}
}
