package text

import (
	"strings"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// Suggest returns the known word that word most likely meant, or "" if none is near. Case and the
// difference between "-", "_" and a space are ignored. Among equals the first wins.
func Suggest(word string, known []string) string {
	word = fold(word)
	length := utf8.RuneCountInString(word)
	best := ""
	limit := min(max(1, length/3)+1, length) // a suggestion is fewer edits away than this
	for _, candidate := range known {
		// The lengths alone rule out most candidates, and spare a huge word a huge table.
		longerBy := utf8.RuneCountInString(candidate) - length
		if max(longerBy, -longerBy) >= limit {
			continue
		}
		edits := edlib.OSADamerauLevenshteinDistance(word, fold(candidate))
		if edits < limit {
			best = candidate
			limit = edits
		}
	}
	if best != "" || length < 3 {
		return best
	}
	for _, candidate := range known {
		if strings.HasPrefix(fold(candidate), word) {
			return candidate
		}
	}
	return ""
}

var separators = strings.NewReplacer("_", "-", " ", "-")

func fold(s string) string { return separators.Replace(strings.ToLower(s)) }
