package match

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// isOtherForm reports whether a provider may have stored one text when it was given another.
// That is weaker than normal: two items can be other forms of each other.
func isOtherForm(given, stored string) bool {
	given, stored = normal(given), normal(stored)
	switch {
	case given == "" || stored == "0" && number.FindString(given) == strings.TrimPrefix(given, "-"): // It fills in a default, or drops a number that does not apply.
		return true
	case isQualified(given, stored), isQualified(stored, given):
		return true
	}
	return canonical(given) == canonical(stored)
}

// isQualified reports whether a name has gained a scheme or a path before it, or a domain after it.
func isQualified(name, long string) bool {
	before, after, found := strings.Cut(long, name)
	return found && name != "" && affixes{before: before, after: after}.qualifies(affixes{})
}

// canonical spells addresses and durations in one way, and drops the spaces and repeated slashes of other text.
func canonical(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.Masked().String()
	}
	if ip, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(ip, ip.BitLen()).String()
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.String()
	}
	return strings.NewReplacer(" ", "", "//", "/").Replace(text)
}

// sharesAllWords reports whether one of two texts has every word of the other.
func sharesAllWords(a, b string) bool {
	few, many := words(normal(a)), words(normal(b))
	if len(few) > len(many) {
		few, many = many, few
	}
	return len(few) > 0 && !slices.ContainsFunc(few, func(word string) bool { return !slices.Contains(many, word) })
}

// mayBeEncoded reports whether two texts differ as a name and its escaped, shortened or resolved form do,
// and not just as two names of one kind.
func mayBeEncoded(given, stored string) bool {
	given, stored = normal(given), normal(stored)
	return signs(given) != signs(stored) || strings.HasPrefix(given, stored) || strings.HasPrefix(stored, given)
}

// signs lists what a text has besides digits and the separators of plain names. Any ASCII letter counts as "a".
func signs(text string) string {
	var found []rune
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z':
			found = append(found, 'a')
		case !strings.ContainsRune("0123456789-_.", r):
			found = append(found, r)
		}
	}
	slices.Sort(found)
	return string(slices.Compact(found))
}

// isDigestOf reports whether a provider has stored the hash of a text, as it does with scripts.
func isDigestOf(given, stored string) bool {
	switch len(stored) {
	case 2 * sha1.Size:
		return fmt.Sprintf("%x", sha1.Sum([]byte(given))) == stored
	case 2 * sha256.Size:
		return fmt.Sprintf("%x", sha256.Sum256([]byte(given))) == stored
	}
	return false
}

// verbatimArguments lists all arguments of the types whose state holds them exactly as they were given.
var verbatimArguments = map[string][]string{"terraform_data": {"input", "triggers_replace"}, "null_resource": {"triggers"}}

func storesVerbatim(resourceType string) bool { return verbatimArguments[resourceType] != nil }
