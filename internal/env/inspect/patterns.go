package inspect

import (
	"regexp"
	"sync"
)

// patterns maps the text of each pattern in use to its *regexp.Regexp.
var patterns sync.Map

// compiled returns a pattern, compiling it on first use so that start-up pays for none.
func compiled(pattern string) *regexp.Regexp {
	if re, ok := patterns.Load(pattern); ok {
		return re.(*regexp.Regexp)
	}
	re := regexp.MustCompile(pattern)
	patterns.Store(pattern, re)
	return re
}

// capture returns the pattern's first group in text, or "".
func capture(pattern, text string) string {
	if match := compiled(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
