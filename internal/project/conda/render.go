package conda

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

var (
	expressionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{\{(.*?)\}\}`) })
	selectorPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s+#\s*\[(.+)\]\s*$`) })
	statementPattern  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*\{%-?\s*(\w+)(.*?)-?%\}\s*$`)
	})
)

// rendered is a recipe's YAML after its selectors and Jinja. Every line is where it was.
type rendered struct {
	root    *doc.Node
	guesses map[int]bool // the lines that rest on a guess
}

// block is an open Jinja "if" or "for".
type block struct {
	taken   job.Truth // whether an earlier branch was
	current job.Truth
}

type renderer struct {
	scope
	blocks []block
}

func newScope(p job.Process) scope {
	s := scope{p, map[string]job.Value{}}
	system, platform := systemName(p), platformName(p)
	for _, name := range []string{"linux", "osx", "win"} {
		s.names[name] = valueOf(job.Is(name == system)).Assuming(p.OS == "")
	}
	s.names["unix"] = valueOf(truthOf(s.names["win"]).Not())
	isIntel := strings.HasSuffix(platform, "-64")
	for name, holds := range map[string]bool{
		"linux64": platform == "linux-64", "win64": platform == "win-64", "x86_64": isIntel, "x86": isIntel,
		"aarch64": platform == "linux-aarch64", "arm64": strings.HasSuffix(platform, "-arm64"),
		"ppc64le": platform == "linux-ppc64le", "s390x": platform == "linux-s390x",
	} {
		s.names[name] = valueOf(job.Is(holds)).Assuming(!p.CPU.IsCertain())
	}
	s.names["target_platform"] = job.Text(platform, nil).Assuming(!p.CPU.IsCertain())
	s.names["build_platform"] = s.names["target_platform"]
	s.names["PYTHON"], s.names["None"] = job.Text("python", nil), job.Value{}
	return s
}

// render keeps the first branch of what it cannot decide, as a guess.
func (s scope) render(name string, source job.Value) (rendered, error) {
	r := renderer{scope: s}
	result := rendered{guesses: map[int]bool{}}
	lines := strings.Split(source.Text, "\n")
	for i, line := range lines {
		value := r.line(line)
		lines[i], result.guesses[i+1] = strings.ReplaceAll(value.Text, "\n", " "), value.Assumed || source.Assumed
	}
	text := strings.Join(lines, "\n")
	var err error
	result.root, err = job.Remember(s.Repository, "conda recipe", name+"\n"+text, func() (*doc.Node, error) {
		return doc.ParseYAML(name, []byte(text))
	})
	return result, err
}

func (r *renderer) reach() job.Truth {
	if len(r.blocks) == 0 {
		return job.Yes
	}
	return r.blocks[len(r.blocks)-1].current
}

func (r *renderer) line(line string) job.Value {
	kept := r.reach()
	if match := selectorPattern().FindStringSubmatch(line); match != nil {
		line, kept = strings.TrimSuffix(line, match[0]), kept.And(truthOf(r.evaluate(match[1])))
	}
	if match := statementPattern().FindStringSubmatch(line); match != nil {
		r.statement(match[1], match[2], kept)
		return job.Value{}
	}
	if kept < job.Maybe || strings.HasPrefix(strings.TrimSpace(line), "{#") {
		return job.Value{}
	}
	return r.fill(line).Assuming(kept != job.Yes)
}

func (s scope) fill(text string) job.Value {
	var parts []job.Value
	end := 0
	for _, match := range expressionPattern().FindAllStringSubmatchIndex(text, -1) {
		parts = append(parts, job.Text(text[end:match[0]], nil), s.evaluate(text[match[2]:match[3]]))
		end = match[1]
	}
	return job.Join("", append(parts, job.Text(text[end:], nil))...)
}

func (r *renderer) statement(keyword, rest string, kept job.Truth) {
	var open block
	if slices.Contains([]string{"elif", "else", "endif", "endfor"}, keyword) && len(r.blocks) > 0 {
		open, r.blocks = r.blocks[len(r.blocks)-1], r.blocks[:len(r.blocks)-1]
	}
	switch keyword {
	case "set":
		name, expression, _ := strings.Cut(rest, "=")
		name = strings.TrimSpace(name)
		if kept != job.No {
			r.names[name] = job.Either(kept, r.evaluate(expression), r.names[name])
		}
	case "if", "elif", "else", "for":
		holds := job.Yes
		if keyword != "else" {
			holds = truthOf(r.evaluate(rest))
		}
		current := r.reach().And(holds).And(open.taken.Not())
		if open.taken == job.Maybe {
			current = current.And(job.Unlikely)
		}
		r.blocks = append(r.blocks, block{taken: open.taken.Or(holds), current: current})
	}
}

// items returns the scalars of a list, with recipe.yaml's "if", "then" and "else" decided.
func (s scope) items(file rendered, list *doc.Node, at *job.Link, what string) (found []job.Value) {
	for _, item := range list.Each() {
		if item.IsScalar() {
			found = append(found, job.Text(item.Text, link(at, item.Pos, what)).Assuming(file.guesses[item.Pos.Line]))
			continue
		}
		holds, branch := truthOf(s.evaluate(item.Get("if").Scalar())), item.Get("then")
		if holds < job.Maybe {
			branch = item.Get("else")
		}
		for _, value := range s.items(file, branch, at, what) {
			found = append(found, value.Assuming(!holds.IsCertain()))
		}
	}
	return found
}
