package gitlab

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// maxIncludes bounds the files of one pipeline. GitLab's own limit is 150, which an administrator can raise.
const maxIncludes = 2000

// withIncludes lists a file after the local files that it includes, in the order in which they are merged.
func (p *pipeline) withIncludes(file *doc.Node, isConditional bool) []*doc.Node {
	var files []*doc.Node
	for _, include := range flatten(file.Get("include")) {
		// The rules of an include cannot see the variables of any file.
		isIncluded := p.decide(include.Get("rules"), func(string) job.Value { return job.Unknown(nil) }).truth
		if isIncluded == job.No {
			continue
		}
		for _, name := range p.localPaths(include) {
			files = append(files, p.include(name, include, isConditional || isIncluded != job.Yes)...)
		}
	}
	return append(files, file)
}

func (p *pipeline) include(name string, include *doc.Node, isConditional bool) []*doc.Node {
	inputs := cmp.Or(include.Get("inputs"), include.Get("with"), &doc.Node{})
	key := string(inputs.AppendJSON([]byte(path.Clean(name) + "\n")))
	if p.included[key] {
		return nil
	}
	p.included[key] = true
	file, err := job.Parsed(p.repository, "gitlab yaml", name, doc.ParseLaxYAML)
	switch {
	case err != nil:
	case len(p.included) > maxIncludes:
		err = fmt.Errorf("the pipeline includes more than %d files", maxIncludes)
	case file.Kind != doc.Map && file.Kind != doc.Null:
		err = file.Pos.Errorf("a CI file must be a table, not %s", file.Kind)
	}
	if err != nil {
		p.includeError = cmp.Or(p.includeError, include.Pos.Errorf("%w", err))
		p.skipInclude(include, "this include was not read: "+err.Error())
		return nil
	}
	if file.Kind == doc.Null {
		return nil
	}
	if isConditional {
		p.conditionalFiles[file.Pos.File] = true
	}
	return p.withIncludes(p.withInputs(file, p.declaredInputs(name), inputs), isConditional)
}

func (p *pipeline) skipInclude(include *doc.Node, notice string) {
	p.notice(include.Pos, notice)
	p.unreadInclude = cmp.Or(p.unreadInclude, &job.Link{Pos: include.Pos, What: "could not read an included file"})
}

// localName returns the path or pattern of an include, or "" if it is not a local file.
func localName(include *doc.Node) string {
	local := cmp.Or(include.Get("local"), include).Scalar()
	if strings.Contains(local, "://") || strings.ContainsAny(local, "$"+job.Hole) {
		return ""
	}
	return strings.TrimLeft(local, "/")
}

// localPaths returns the files that an include names. One that is not local gets a notice.
func (p *pipeline) localPaths(include *doc.Node) []string {
	local := localName(include)
	switch {
	case local == "":
		p.skipInclude(include, "this include is not a local file, so it was not read")
		return nil
	case strings.Contains(local, "*"):
		return p.matching(path.Clean(local))
	}
	return []string{local}
}

// matching lists the files for a pattern in which * stands for any text without a slash, and ** for any text at all.
// So "ci/**.yml" takes the files of ci and below, and "ci/**/*.yml" only those below.
func (p *pipeline) matching(pattern string) []string {
	wildcards := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*")
	matcher, err := regexp.Compile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil {
		return nil
	}
	fixed, _, _ := strings.Cut(pattern, "*")
	folder, _ := path.Split(fixed)
	return slices.DeleteFunc(slices.Clone(p.repository.Glob(folder+"**")), func(name string) bool {
		return !matcher.MatchString(name) || !p.repository.IsFile(name)
	})
}
