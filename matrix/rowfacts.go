package matrix

import (
	"slices"
	"strings"
	"unicode"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains"
)

// rowFacts gives the facts of a TOML matrix's rows.
// It remembers the previous row, from which the next one mostly differs in one value.
type rowFacts struct {
	byValue  map[*doc.Node]toolchains.Facts
	previous []valueFacts
}

// valueFacts is what one value of a row tells.
type valueFacts struct {
	node         *doc.Node
	facts        toolchains.Facts
	namesSysroot bool
}

func (r *rowFacts) of(row []doc.Field) (facts toolchains.Facts) {
	for len(r.previous) < len(row) {
		r.previous = append(r.previous, valueFacts{})
	}
	facts = make(toolchains.Facts, 0, len(row))
	hasTable, hasSysroot := false, false
	for i := range row {
		value := &r.previous[i]
		if node := row[i].Value; value.node != node {
			*value = valueFacts{node, r.byValue[node], namesSysroot(row[i].Key) || namesSysroot(node.Text)}
		}
		hasTable = hasTable || value.node.Kind == doc.Map
		hasSysroot = hasSysroot || value.namesSysroot
		for _, f := range value.facts {
			if hasTable { // Only a table can repeat a key.
				facts = facts.With(f)
			} else {
				facts = append(facts, f)
			}
		}
	}
	if hasSysroot && facts.Get(toolchains.OS) != nil {
		system := *facts.Get(toolchains.OS)
		system.Details = fact.BesideConda.AddedTo(nil)
		facts = facts.With(&system)
	}
	return facts
}

// namesSysroot reports whether a key or a value has a word for conda or a sysroot. "secondary" has none.
func namesSysroot(text string) bool {
	if !strings.Contains(text, "conda") && !strings.Contains(text, "sysroot") {
		return false
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		isConda := strings.HasPrefix(word, "conda") || strings.HasSuffix(word, "conda")
		return isConda || strings.Contains(word, "sysroot")
	})
}
