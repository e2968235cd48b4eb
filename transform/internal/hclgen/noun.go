package hclgen

import "strings"

// Singular is that of one word in a name.
func Singular(word string) string {
	for _, rule := range [][2]string{
		{"people", "person"}, {"aliases", "alias"}, {"caches", "cache"}, {"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"},
		{"ss", "ss"}, {"us", "us"}, {"alias", "alias"}, {"redis", "redis"}, {"azs", "az"}, {"ids", "id"}, {"ips", "ip"}, {"vms", "vm"}, {"dbs", "db"}, {"lbs", "lb"},
	} {
		if stem, ok := strings.CutSuffix(word, rule[0]); ok {
			return stem + rule[1]
		}
	}
	if len(word) <= 3 {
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
