// Package spelling finds the word that a user probably meant.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice closest to word, if it is at most maxEdits away.
// Swapping two neighbouring letters is one edit.
func Nearest(word string, choices []string, maxEdits int) (string, bool) {
	word = strings.ToLower(word)
	best, bestEdits := "", maxEdits+1
	for _, choice := range choices {
		if len(word) > len(choice)+maxEdits {
			continue
		}
		edits := levenshtein.ComputeDistance(word, choice)
		if edits == 2 && isSwap(word, choice) {
			edits = 1
		}
		if edits < bestEdits {
			best, bestEdits = choice, edits
		}
	}
	return best, bestEdits <= maxEdits
}

func isSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Hint ends an error message with the nearest choice, or with all of them if they are few.
func Hint(word string, choices []string) string {
	const few = 14
	if nearest, ok := Nearest(word, choices, min(3, 1+len(word)/4)); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(choices) > few {
		return ""
	}
	return "; use one of " + strings.Join(slices.Sorted(slices.Values(choices)), ", ")
}
