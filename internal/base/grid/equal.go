package grid

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
)

// LooselyEqual is the == of GitHub's expressions: strings ignore case, and mixed types compare as numbers.
func LooselyEqual(_ string, a, b *doc.Node) bool {
	if a.Kind == doc.String && b.Kind == doc.String {
		return strings.EqualFold(a.Text, b.Text)
	}
	return AsNumber(a) == AsNumber(b)
}

// AsNumber coerces a value as GitHub's expressions do.
func AsNumber(n *doc.Node) float64 {
	switch {
	case n.Kind == doc.Bool && n.Coerced() == "true":
		return 1
	case n.Kind == doc.Null || n.Kind == doc.Bool || n.Kind == doc.String && strings.TrimSpace(n.Text) == "":
		return 0
	}
	return n.Float()
}
