// Package cases reads and writes builds whose outcome is known, one JSON object a line.
package cases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/toolchains"
)

// Case is one build.
type Case struct {
	Facts   map[toolchains.Key]json.RawMessage `json:"facts"`
	Outcome string                             `json:"outcome"` // It is pass or fail.
	Error   string                             `json:"error,omitempty"`
	Warning string                             `json:"warning,omitempty"`
}

// Read returns the cases of a file.
func Read(path string) ([]Case, error) {
	text, err := textfile.ReadFile(path, textfile.Limit{What: "a file of builds", Bytes: 64 << 20})
	if err != nil {
		return nil, err
	}
	var all []Case
	for i, line := range bytes.Split(bytes.TrimSpace(text), []byte("\n")) {
		var c Case
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		all = append(all, c)
	}
	return all, nil
}

// Cell returns the case's facts, as declared ones.
func (c Case) Cell() toolchains.Facts {
	var facts toolchains.Facts
	for _, key := range slices.Sorted(maps.Keys(c.Facts)) {
		text := strings.NewReplacer(`"`, "", "[", "", "]", "").Replace(string(c.Facts[key]))
		facts = append(facts, &toolchains.Fact{Key: key, Value: text, Basis: toolchains.Declared})
	}
	return facts
}

// IsClean reports whether the build passed with no warning and no override.
func (c Case) IsClean() bool {
	return c.Outcome == "pass" && c.Warning == "" && string(c.Facts[toolchains.AllowUnsupported]) != "true"
}

func (c Case) String() string {
	var pairs []string
	for _, fact := range c.Cell() {
		pairs = append(pairs, fmt.Sprintf("%s=%q", fact.Key, fact.Value))
	}
	return strings.Join(pairs, " ")
}

// Score compares verdicts with outcomes.
type Score struct {
	Working, Clean, Failing                int
	FalseBlocks, Noise, OnlyWarned, Missed []Case
}

// Judge scores the knowledge against the cases.
func Judge(knowledge *toolchains.Knowledge, all []Case) Score {
	var s Score
	judge := knowledge.NewJudge()
	for _, c := range all {
		verdict := judge.Assess(c.Cell()).Verdict
		if c.Outcome == "fail" {
			s.Failing++
		} else {
			s.Working++
		}
		if c.IsClean() {
			s.Clean++
		}
		switch {
		case c.Outcome == "fail" && verdict == toolchains.Warn:
			s.OnlyWarned = append(s.OnlyWarned, c)
		case c.Outcome == "fail" && verdict != toolchains.Fail:
			s.Missed = append(s.Missed, c)
		case c.Outcome == "pass" && verdict == toolchains.Fail:
			s.FalseBlocks = append(s.FalseBlocks, c)
		case c.IsClean() && verdict != toolchains.OK:
			s.Noise = append(s.Noise, c)
		}
	}
	return s
}

func (s Score) String() string {
	blocked := s.Failing - len(s.Missed) - len(s.OnlyWarned)
	return fmt.Sprintf("%d false blocks in %d working builds; "+
		"of %d failing, %d blocked and %d only warned of; %d of %d clean builds flagged",
		len(s.FalseBlocks), s.Working, s.Failing, blocked, len(s.OnlyWarned), len(s.Noise), s.Clean)
}
