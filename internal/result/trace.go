package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// Origin is the way to one thing that a finding rests on.
type Origin struct {
	// Of is a fact's key, or "build" for the command that builds.
	Of    string       `json:"of"`
	Chain matrix.Chain `json:"chain"`
}

// ChainsOf returns the ways to a finding's facts and to its build.
func ChainsOf(finding *toolchains.Finding, build matrix.Build) (origins []Origin) {
	for _, key := range finding.Keys {
		if chain := build.Origins[key]; len(chain) > 0 && !slices.Equal(chain, build.Chain) {
			origins = append(origins, Origin{string(key), chain})
		}
	}
	if len(build.Chain) > 0 {
		origins = append(origins, Origin{"build", build.Chain})
	}
	return origins
}

// Settle returns the lines of envprobe.toml that would make a finding's assumed facts certain.
func (s *Section) Settle(finding *toolchains.Finding, build matrix.Build) string {
	if s.Job == "" || !finding.Assumed || finding.Waiver != nil {
		return ""
	}
	quote := func(text string) string { return string(doc.AppendString(nil, text)) }
	var pairs []string
	for _, f := range FactsOf(s.Knowledge, build.Facts) {
		isHost := f.Key == toolchains.Compiler && slices.Contains(finding.Keys, toolchains.OS) &&
			build.Facts.Get(toolchains.Compiler) == nil
		isUsed := slices.Contains(finding.Keys, f.Key) || f.Key == toolchains.CUDACompiler || isHost
		if isUsed && f.Basis == toolchains.Assumed {
			pairs = append(pairs, string(f.Key)+" = "+quote(f.Value))
		}
	}
	if len(pairs) == 0 {
		return ""
	}
	return fmt.Sprintf("[[job]]\nname = %s\nfacts = { %s }", quote(s.Job), strings.Join(pairs, ", "))
}

// addTrace adds the way to each fact, and what could not be read.
func (c *Cell) addTrace(trace *matrix.Trace) {
	if trace == nil {
		return
	}
	c.Builds, c.Unread = new(len(trace.Builds)), trace.Unread
	for key, fact := range c.Facts {
		if len(trace.Builds) > 0 {
			fact.Chain = trace.Builds[0].Origins[toolchains.Key(key)]
			c.Facts[key] = fact
		}
	}
}
