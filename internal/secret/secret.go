// Package secret recognises values that must be neither printed nor made a key.
package secret

import (
	"regexp"
	"strings"
)

type mark struct{}

// Mark is the cty mark of a sensitive value.
var Mark mark

var (
	secretName = regexp.MustCompile(`(?i)(^|[^a-z])(pass(word|wd|phrase)?|pwd|secret|token|credential|psk|(api|private|access|secret|auth|shared|preshared|master|license|encryption)_?key|connection_?string)s?(_?(value|string|data|text|pem|hash|list|wo|b64|base64))?s?$`)
	secretText = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|(?i:[?&;](token|sig|secret|password|api_?key)=)|hooks\.slack\.com/services/|\b(gh[pousr]_[A-Za-z0-9]{20}|xox[abp]-|glpat-|AKIA[A-Z0-9]{16})`)
	userInfo   = regexp.MustCompile(`://[^/\s:@]*:([^/\s@]+)@`)
	assignment = regexp.MustCompile(`([\w.-]+)=([^\s;&,]+)`)
	wordBreak  = regexp.MustCompile(`([a-z])([A-Z])`)
)

// Named reports whether a variable, field or argument of this name usually holds a secret.
func Named(name string) bool {
	return secretName.MatchString(wordBreak.ReplaceAllString(name, "${1}_$2"))
}

// Shaped reports whether text has the form of a credential, such as a URL with a password.
func Shaped(text string) bool {
	return len(text) >= 12 && (secretText.MatchString(text) || len(Within(text)) > 0)
}

// Within lists the credentials that the text around them gives away: a URL's password, and the value of DB_PASSWORD=….
func Within(text string) (credentials []string) {
	if !strings.ContainsAny(text, "=@") {
		return nil
	}
	for _, found := range userInfo.FindAllStringSubmatch(text, -1) {
		credentials = append(credentials, found[1])
	}
	for _, found := range assignment.FindAllStringSubmatch(text, -1) {
		if Named(found[1]) && found[2] != "true" && found[2] != "false" {
			credentials = append(credentials, found[2])
		}
	}
	return credentials
}
