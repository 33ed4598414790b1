package declared

import (
	"cmp"
)

// Source is where a fact comes from. A later one in this list is trusted more.
type Source int

// The sources.
const (
	FromVariable Source = iota + 1
	FromAxis
	FromBuildAxis // An axis such as build-cuda outranks a plain cuda beside it.
	FromSettings
)

// standing is how far a fact is trusted. The zero value is below that of any fact.
type standing struct {
	isPrecise bool // The value can be read, and a compiler's has a version.
	isCertain bool
	source    Source
}

// isFinal reports whether the user has settled the fact, so that nothing in a CI file replaces it or casts doubt on it.
func (s standing) isFinal() bool { return s.source == FromSettings }

// compare is positive if s is trusted more than other.
// The precedence is: final, then precise over vague, then certain over assumed, and last the source.
func (s standing) compare(other standing) int {
	return cmp.Or(
		compareBools(s.isFinal(), other.isFinal()),
		compareBools(s.isPrecise, other.isPrecise),
		compareBools(s.isCertain, other.isCertain),
		cmp.Compare(s.source, other.source),
	)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
