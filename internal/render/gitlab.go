package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/result"
)

var gitLabJobs = jobLimit{"GitLab", 200}

// selectionGitLab writes parallel:matrix, whose values must be strings.
func selectionGitLab(t Output, s *result.Selection) {
	fmt.Fprint(t.Out, "parallel:\n  matrix:")
	if s.Count == 0 {
		fmt.Fprint(t.Out, " []")
	}
	for values := range s.Cells() {
		lead := "\n    - "
		for _, value := range values {
			fmt.Fprint(t.Out, safe.JSON(lead+yamlKey(value.Key)+": "+string(doc.AppendString(nil, value.Text()))))
			lead = "\n      "
		}
	}
	fmt.Fprintln(t.Out)
}

// yamlKey quotes a key that YAML 1.1 would read as something else, such as on or 1.
func yamlKey(key string) string {
	mayBeNumber := len(key) > 0 && key[0] <= '9'
	isKeyword := slices.Contains(strings.Fields("y n yes no on off true false null"), strings.ToLower(key))
	if mayBeNumber || isKeyword {
		return string(doc.AppendString(nil, key))
	}
	return bareKey(key)
}
