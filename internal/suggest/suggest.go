// Package suggest finds what a mistyped name was meant to be.
package suggest

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// DidYouMean is a question to add to the cause of an error, or "" if no known name is near the typed one.
func DidYouMean(typed string, known []string) string {
	typed = strings.ToLower(typed)
	closest, least := "", min(len(typed)/2, 3)+1
	for _, name := range known {
		if distance := distance(typed, strings.ToLower(name)); distance < least {
			closest, least = name, distance
		}
	}
	if closest == "" {
		return ""
	}
	return "; did you mean " + closest + "?"
}

// distance takes a name that is cut short or spelt out to be as near as a slip of two letters, and one that lacks its first steps as one of one.
func distance(typed, name string) int {
	edits := levenshtein.Distance(typed, name, nil)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(typed))), slices.Sorted(slices.Values([]rune(name)))) {
		return 1 // Two letters that are swapped are one slip.
	}
	if strings.HasSuffix(name, "."+typed) {
		return min(edits, len(typed)/2, 1)
	}
	if min(len(typed), len(name)) >= 3 && (strings.HasPrefix(name, typed) || strings.HasPrefix(typed, name)) {
		return min(edits, 2)
	}
	return edits
}
