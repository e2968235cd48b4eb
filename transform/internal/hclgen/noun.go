package hclgen

import (
	"regexp"
	"strings"
)

var singulars = regexp.MustCompile(`(ss|us|sis|this|alias|redis|https|jenkins|kubernetes|postgres)$`)

// Singular is that of one word in a name.
func Singular(word string) string {
	if singulars.MatchString(word) {
		return word
	}
	for _, rule := range [][2]string{
		{"people", "person"}, {"aliases", "alias"}, {"caches", "cache"}, {"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"},
		{"azs", "az"}, {"ids", "id"}, {"ips", "ip"}, {"vms", "vm"}, {"dbs", "db"}, {"lbs", "lb"},
	} {
		if stem, ok := strings.CutSuffix(word, rule[0]); ok {
			return stem + rule[1]
		}
	}
	if len(word)-strings.LastIndexByte(word, '_') <= 4 {
		return word // Such as aws, dns and kms.
	}
	return strings.TrimSuffix(word, "s")
}

// Plural leaves a noun that is one already.
func Plural(noun string) string {
	switch {
	case len(noun) > 1 && strings.HasSuffix(noun, "y") && !strings.ContainsAny(noun[len(noun)-2:], "aeiou"):
		return strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "ss"):
		return noun
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"):
		return noun + "es"
	}
	return noun + "s"
}

// PluralAt is the plural of a name whose noun may stand before other words, as in subnet_public.
func PluralAt(name, noun string) string {
	words := strings.Split(name, "_")
	at := len(words) - 1
	for i, word := range words {
		if Singular(word) == noun {
			at = i
		}
	}
	words[at] = Plural(words[at])
	return strings.Join(words, "_")
}
