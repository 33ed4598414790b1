package buildlog

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/secret"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/base/unpack"
	"github.com/envprobe/envprobe/toolchains"
)

// Cause is a known error that a log shows.
type Cause struct {
	Rule    *toolchains.Rule
	Job     string // of an archive
	Member  string // the archive's file that Line counts in
	Line    int
	Column  int64
	Text    string // the error, as the log has it, with secrets hidden
	Message string // what the rule says of the log's versions, if they show enough
	Fix     string

	severity toolchains.Verdict // of the finding behind Message
}

// Explain returns the known errors of a log, each once for each job, in the order of the log.
func Explain(name string, source io.Reader, knowledge *toolchains.Knowledge) ([]Cause, error) {
	return ExplainPart(name, "", source, knowledge)
}

// ExplainPart is Explain for one job, file or folder of an archive. An empty part means all.
func ExplainPart(name, part string, input io.Reader, knowledge *toolchains.Knowledge) (causes []Cause, err error) {
	stream, err := unpack.Reader(input)
	if err != nil {
		return nil, textfile.Named(name, err)
	}
	defer stream.Close()
	e := explainer{Source{name, part, stream}, knowledge, secret.NewMasker(os.Environ()), &scanSpace{}}
	if err := e.checkSize(); err != nil {
		return nil, err
	}
	jobs, err := e.jobs()
	if err != nil {
		return nil, err
	}
	for _, j := range jobs {
		found, err := e.explain(j)
		if err != nil {
			return nil, err
		}
		causes = append(causes, found...)
	}
	return causes, nil
}

type explainer struct {
	Source
	knowledge *toolchains.Knowledge
	masker    secret.Masker
	space     *scanSpace
}

// explain words a job's errors for that job's own facts.
func (e explainer) explain(j job) ([]Cause, error) {
	r, f := newReader(e.space)
	knowledge := e.knowledge
	var causes []Cause
	for _, rule := range knowledge.Rules() {
		for _, sign := range rule.Signs {
			parts := strings.Split(sign, " … ")
			f.add(longestWord(parts[len(parts)-1]), func(at *place) {
				if slices.ContainsFunc(causes, func(c Cause) bool { return c.Rule == rule }) {
					return
				}
				if shown, ok := showsSign(at, parts, e.masker); ok {
					where := at.position()
					causes = append(causes, Cause{
						Rule: rule, Job: j.name, Member: where.member, Line: where.line, Column: where.column, Text: shown, Fix: rule.Fix,
					})
				}
			})
		}
	}
	if err := e.read(j, r, f); err != nil {
		return nil, err
	}
	facts := r.snapshot().Cell()
	for i := range causes {
		causes[i].advise(knowledge, facts)
	}
	// Two rules can share an error. The one that the versions confirm stays.
	return slices.DeleteFunc(slices.Clone(causes), func(c Cause) bool {
		rivals := slices.DeleteFunc(slices.Clone(causes), func(other Cause) bool { return other.Line != c.Line || other.Text != c.Text })
		return slices.MaxFunc(rivals, func(a, b Cause) int { return cmp.Compare(a.fitness(knowledge), b.fitness(knowledge)) }).Rule != c.Rule
	}), nil
}

// longestWord picks a trigger that CMake cannot have wrapped, and that holds no quote, which a locale may change.
func longestWord(sign string) string {
	words := strings.FieldsFunc(sign, func(r rune) bool { return strings.ContainsRune(" '`\"", r) })
	longest := slices.MaxFunc(append(words, ""), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	if len(longest) < shortestTrigger {
		return sign + strings.Repeat(" ", max(shortestTrigger-len(sign), 0))
	}
	return longest
}

var plainQuotes = strings.NewReplacer("‘", "'", "’", "'", "`", "'")

func flattened(text []byte) string {
	return plainQuotes.Replace(string(bytes.Join(bytes.Fields(withoutStamps(text)), []byte(" "))))
}

// showsSign reports whether a sign's parts stand in order around the trigger, and returns the line that holds it.
func showsSign(at *place, parts []string, masker secret.Masker) (line string, ok bool) {
	const context = 200
	last := flattened([]byte(parts[len(parts)-1]))
	reach := len(last) + 48 // room for a wrapped line's timestamp and indent
	start, end := max(at.at-reach, 0), min(at.at+reach, len(at.text))
	if !strings.Contains(flattened(at.text[start:end]), last) {
		return "", false
	}
	rest := flattened(at.text[max(at.at-context-reach, 0):min(at.at+reach, len(at.text))])
	for _, part := range parts {
		_, rest, ok = strings.Cut(rest, flattened([]byte(part)))
		if !ok {
			return "", false
		}
	}
	line = flattened(append(slices.Clone(at.before(context)), at.rest(context)...))
	isWrapped := !strings.Contains(line, last) || strings.HasSuffix(line, last) && strings.HasSuffix(last, "architecture")
	if !isWrapped {
		start, end = at.at-len(at.before(context)), at.at+len(at.rest(context))
	}
	from, to := max(start-masker.Reach(), 0), min(end+masker.Reach(), len(at.text))
	return flattened([]byte(masker.Excerpt(string(at.text[from:to]), start-from, end-from))), true
}

var namedInError = sync.OnceValue(func() map[toolchains.Key]*regexp.Regexp {
	return map[toolchains.Key]*regexp.Regexp{
		toolchains.Arch: regexp.MustCompile(`(?:compute|sm)_(\d+[af]?)`),
		toolchains.Std:  regexp.MustCompile(`(?:'|-std=|"CUDA)((?:c\+\+|gnu\+\+)?[12][0-9a-c])\b`),
	}
})

// hints returns the facts that the error itself shows.
func (c *Cause) hints() (facts toolchains.Facts) {
	for key, pattern := range namedInError() {
		if match := pattern.FindStringSubmatch(c.Text); match != nil {
			facts = append(facts, &toolchains.Fact{Key: key, Value: match[1], Basis: toolchains.Probed})
		}
	}
	return facts
}

// advise words the cause for the log's versions. An error past a version guard shows that the guard was bypassed.
func (c *Cause) advise(knowledge *toolchains.Knowledge, facts toolchains.Facts) {
	for _, hint := range c.hints() {
		facts = facts.With(hint)
	}
	for _, cell := range []toolchains.Facts{facts, facts.With(&toolchains.Fact{Key: toolchains.AllowUnsupported, Value: "true", Basis: toolchains.Probed})} {
		assessment := knowledge.Judge(cell)
		for _, finding := range slices.Concat(assessment.Findings, assessment.Notes) {
			if finding.Rule == c.Rule {
				c.Message, c.severity = finding.Message, finding.Severity
				c.Fix = cmp.Or(toolchains.DescribeFixes(knowledge.NewAdviser(nil).Fixes(finding, cell)), c.Fix)
				return
			}
		}
	}
}

// fitness ranks rules that share an error. With no toolkit in the log, the newest one tells a removed target from a new one.
func (c *Cause) fitness(knowledge *toolchains.Knowledge) int {
	newest := append(c.hints(), &toolchains.Fact{Key: toolchains.CUDA, Value: knowledge.NewestCUDA(), Basis: toolchains.Declared})
	if c.Message != "" {
		return 2 + int(c.severity)
	}
	if slices.ContainsFunc(knowledge.Judge(newest).Findings, func(f *toolchains.Finding) bool { return f.Rule == c.Rule }) {
		return 1
	}
	return 0
}
