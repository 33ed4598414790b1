package docker

import (
	"errors"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textmatch"
)

// dockerfile is a parsed Dockerfile. No variable in it is expanded yet.
type dockerfile struct {
	escape  byte
	globals []instruction   // the ARGs before the first FROM
	stages  [][]instruction // each starts with its FROM
}

type instruction struct {
	name     string   // in upper case
	flags    []string // such as "--from=build"
	text     string   // what follows the flags, with its lines joined
	breaks   []int    // the offsets in text at which a line of the file ended
	heredocs []heredoc
	pos      doc.Pos
}

type heredoc struct {
	marker, name, body string // The marker is as written: <<-"EOF".
	isQuoted           bool
	pos                doc.Pos
}

var (
	directivePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#\s*(\w+)\s*=\s*(\S+)\s*$`) })
	heredocPattern   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d*<<(-?)(["']?)([^<"'\s]+)["']?$`)
	})
)

// IsDockerfile reports whether a file is a Dockerfile, by its name or by its first instruction.
func IsDockerfile(name string, source []byte) bool {
	base := strings.ToLower(path.Base(strings.ReplaceAll(name, `\`, "/")))
	switch path.Ext(base) {
	case ".dockerfile", ".containerfile":
		return true
	case ".yml", ".yaml", ".toml", ".json", ".dockerignore":
		return false
	}
	if stem, _, _ := strings.Cut(base, "."); stem == "dockerfile" || stem == "containerfile" {
		return true
	}
	for line := range strings.Lines(string(source)) {
		if !isBlank(line) {
			words := strings.Fields(line)
			return len(words) > 1 && (words[0] == "FROM" || words[0] == "ARG") && words[1][0] != '='
		}
	}
	return false
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

type parser struct {
	file   string
	lines  []string
	next   int
	escape byte
}

func parse(name string, source []byte) (*dockerfile, error) {
	p := parser{file: name, lines: strings.Split(string(source), "\n"), escape: '\\'}
	p.directives()
	file := &dockerfile{escape: p.escape}
	for p.next < len(p.lines) {
		if isBlank(p.lines[p.next]) {
			p.next++
			continue
		}
		step, err := p.instruction()
		last := len(file.stages) - 1
		switch {
		case err != nil:
			return nil, err
		case step.name == "FROM":
			file.stages = append(file.stages, []instruction{step})
		case last >= 0:
			file.stages[last] = append(file.stages[last], step)
		case step.name == "ARG":
			file.globals = append(file.globals, step)
		default:
			return nil, step.pos.Errorf("only ARG may come before the first FROM")
		}
	}
	if len(file.stages) == 0 {
		return nil, errors.New("it has no FROM")
	}
	return file, nil
}

func (p *parser) directives() {
	for _, line := range p.lines {
		match := directivePattern().FindStringSubmatch(line)
		if match == nil {
			return
		}
		if strings.EqualFold(match[1], "escape") && match[2] == "`" {
			p.escape = '`'
		}
	}
}

func (p *parser) pos() doc.Pos { return doc.Pos{File: p.file, Line: p.next + 1} }

func (p *parser) instruction() (instruction, error) {
	step := instruction{pos: p.pos()}
	joined, breaks := p.joinLines()
	name, rest := textmatch.CutWord(joined)
	step.name = strings.ToUpper(name)
	for strings.HasPrefix(rest, "--") {
		var flag string
		flag, rest = textmatch.CutWord(rest)
		step.flags = append(step.flags, flag)
	}
	step.text = strings.TrimSpace(rest)
	for _, offset := range breaks {
		step.breaks = append(step.breaks, offset-(len(joined)-len(rest)))
	}
	if step.name != "RUN" && step.name != "COPY" && step.name != "ADD" {
		return step, nil
	}
	for _, word := range splitWords(step.text, '\\') {
		if match := heredocPattern().FindStringSubmatch(word); match != nil {
			here := heredoc{marker: word, name: match[3], isQuoted: match[2] != "", pos: p.pos()}
			if !p.readBody(&here, match[1] == "-") {
				return step, step.pos.Errorf("the here-document has no end")
			}
			step.heredocs = append(step.heredocs, here)
		}
	}
	return step, nil
}

// joinLines reads a line with its continuations. Comments and empty lines among them are dropped.
func (p *parser) joinLines() (text string, breaks []int) {
	var joined strings.Builder
	for p.next < len(p.lines) {
		line := p.lines[p.next]
		p.next++
		if !isBlank(line) {
			start, continues := strings.CutSuffix(strings.TrimRight(line, " \t\r"), string(p.escape))
			joined.WriteString(start)
			if !continues {
				break
			}
		}
		breaks = append(breaks, joined.Len())
	}
	return joined.String(), breaks
}

func (p *parser) readBody(here *heredoc, stripsTabs bool) (hasEnd bool) {
	var body strings.Builder
	for p.next < len(p.lines) {
		line := p.lines[p.next]
		p.next++
		if stripsTabs {
			line = strings.TrimLeft(line, "\t")
		}
		if line == here.name {
			here.body = body.String()
			return true
		}
		body.WriteString(line + "\n")
	}
	return false
}

// shellText returns the command with its line breaks put back, as continuations between words where they change
// nothing. The shell then gives each command of a long RUN its own line.
func (step instruction) shellText() string {
	var text strings.Builder
	breaks := step.breaks
	quotes := quoting{escape: '\\'}
	isBetweenWords := true
	for i := range len(step.text) {
		for isBetweenWords && len(breaks) > 0 && breaks[0] <= i {
			text.WriteString("\\\n")
			breaks = breaks[1:]
		}
		c := step.text[i]
		isBare := quotes.isBare(c)
		if isBare && c == '#' { // A line break would end the comment, which takes the whole rest.
			breaks = nil
		}
		isBetweenWords = isBare && (c == ' ' || c == '\t')
		text.WriteByte(c)
	}
	return text.String()
}
