package buildlog

import (
	"bytes"
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/envprobe/envprobe/toolchains"
)

//go:embed patterns.toml
var patternsTOML string

type templates = map[toolchains.Key]string

// pattern is one recogniser. patterns.toml describes the fields.
type pattern struct {
	What     string
	Triggers []string
	Match    anchored
	After    *lookback
	NotAfter *lookback `toml:"not_after"`
	Lines    bool
	Facts    templates
	Package  []string
	Rank     int
}

type anchored struct{ *regexp.Regexp }

func (a *anchored) UnmarshalText(text []byte) (err error) {
	a.Regexp, err = regexp.Compile("^(?:" + string(text) + ")")
	return err
}

type lookback = regexp.Regexp

type recognisers struct {
	Pattern  []pattern
	Packages map[string]templates
}

var builtin = sync.OnceValue(func() (all recognisers) {
	if _, err := toml.Decode(patternsTOML, &all); err != nil {
		panic(err) // the tests read it
	}
	return all
})

// lookedFor lists the kinds of text that a log is searched for.
func lookedFor() string {
	kinds := []string{"-dM dumps", "conda and pip listings"}
	for _, p := range builtin().Pattern {
		if !slices.Contains(kinds, p.What) {
			kinds = append(kinds, p.What)
		}
	}
	return strings.Join(kinds, ", ")
}

func (r *reader) addPatterns(f *finder) {
	for _, p := range builtin().Pattern {
		for _, trigger := range p.Triggers {
			f.add(trigger, func(at *place) { r.try(&p, at) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(builtin().Packages)) {
		for _, separator := range []string{" ", "-", "="} {
			f.add(name+separator, func(at *place) { r.tryPackage(name, at) })
		}
	}
}

func (r *reader) try(p *pattern, at *place) {
	const before, after = 160, 240
	text := at.rest(after)
	if p.Lines {
		text = withoutStamps(at.ahead(after))
	}
	groups := p.Match.FindSubmatch(text)
	if groups == nil || p.NotAfter != nil && p.NotAfter.Match(at.before(before/4)) {
		return
	}
	groups = groups[1:]
	if p.After != nil {
		leading := p.After.FindSubmatch(at.before(before))
		if leading == nil {
			return
		}
		groups = append(leading[1:], groups...)
	}
	for key, template := range p.Facts {
		r.sight(key, expand(template, groups), p.Rank, p.What, at.position())
	}
	if len(p.Package) == 2 {
		r.sightPackage(expand(p.Package[0], groups), expand(p.Package[1], groups), p.What, at.position())
	}
}

func expand(template string, groups [][]byte) string {
	for i, group := range groups {
		template = strings.ReplaceAll(template, "$"+strconv.Itoa(i+1), string(group))
	}
	return template
}

// withoutStamps returns a copy in which each timestamp is a line break.
func withoutStamps(text []byte) []byte {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == 'T' {
			if start, end := stampAround(text, i); end > 0 {
				out, text, i = append(append(out, text[:start]...), '\n'), text[end:], -1
			}
		}
	}
	return bytes.ReplaceAll(append(out, text...), []byte("\r"), nil)
}

var listed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(==|-| +)(\d+\.\d[\w.+]*)( *\S*)`) })

// tryPackage accepts a package's name and version only where they say that it is installed, not that it is wanted.
func (r *reader) tryPackage(name string, at *place) {
	ahead := bytes.TrimLeft(at.ahead(len(name) + 64)[len(name):], " =-")
	if len(ahead) == 0 || ahead[0] < '0' || ahead[0] > '9' {
		return
	}
	match := listed().FindSubmatch(at.rest(len(name) + 128)[len(name):])
	if match == nil {
		return
	}
	before, separator, next := string(at.before(lookBehind)), string(match[1]), strings.TrimSpace(string(match[3]))
	lead := strings.TrimSpace(before)
	isListed := lead == "+" || strings.HasSuffix(lead, "[pip3]") || strings.HasSuffix(lead, "[conda]")
	isWord := before == "" || strings.HasSuffix(before, " ")
	switch {
	case separator == "-" && (strings.HasSuffix(before, "::") || isWord && at.offset() < r.installedListEnd):
	case separator == "==" && isWord && (isListed || lead == "" && next == ""):
	case separator[0] == ' ' && isWord && (isListed || lead == "" && (len(separator) > 1 || next == "" || isBuild(next)) || len(separator) > 2 && !strings.HasSuffix(lead, "-")):
	default:
		return
	}
	const what, rank = "a package listing", 3
	r.sightPackage(name, string(match[2]), what, at.position())
	for key, template := range builtin().Packages[name] {
		r.sight(key, expand(template, match[2:3]), rank, what, at.position())
	}
	r.sawConda = r.sawConda || strings.Contains(name, "_linux-")
}

func isBuild(word string) bool { return word == "0" || strings.Contains(word, "_") }

// markInstalledList notes how far pip's list of what it installed runs.
func (r *reader) markInstalledList(at *place) {
	const lead = len("Successfully installed ")
	end := lead
	for word := range bytes.SplitSeq(at.rest(lookAhead)[lead-1:], []byte(" ")) {
		if len(word) > 0 && !bytes.ContainsRune(word, '-') {
			break
		}
		end += len(word) + 1
	}
	r.installedListEnd = at.offset() + int64(end)
}
