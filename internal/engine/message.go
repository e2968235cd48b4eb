package engine

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfmod/tfmod/internal/secret"
)

const (
	maxMessage = 600
	minSecret  = 4
	redacted   = "(redacted)"
)

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	// logPrefix is what terragrunt puts before a line.
	logPrefix = regexp.MustCompile(`^\d\d:\d\d:\d\d\.\d+ +(\w+) +(?:\[[^\]]*\] )?(?:[a-z][\w.-]*: ?)?`)
	frame     = regexp.MustCompile(`^[│╷╵] ?`)
	// snippet is a quoted source line, or the values that are listed below one.
	snippet  = regexp.MustCompile(`^\s*(\d+:|[├│]|(with )?\S+\.\S+ (as|set to) .*[.,]$)`)
	location = regexp.MustCompile(`^\s*on (\S.* line \d+)`)
	// echo is terragrunt's repetition of a command line, which may hold credentials.
	echo     = regexp.MustCompile(`(?s)(?:\berror occurred:\s+\* )?Failed to execute ".*?" in \S+| \(command: .*?\) exited with non-zero`)
	userInfo = regexp.MustCompile(`://[^/\s@]+@`)
	query    = regexp.MustCompile(`(://[^\s?"]+\?)[^\s"]+`)
)

// summarise turns an engine's output into one line that holds no secret.
func (w Workdir) summarise(output string, details bool) string {
	lines := strings.Split(echo.ReplaceAllString(colour.ReplaceAllString(output, ""), ""), "\n")
	var kept []string
	for _, line := range lines {
		if match := logPrefix.FindStringSubmatch(line); match != nil {
			if line = line[len(match[0]):]; match[1] == "INFO" || match[1] == "WARN" {
				continue
			}
		}
		line = frame.ReplaceAllString(line, "")
		text := strings.TrimSpace(line)
		switch at := location.FindStringSubmatch(line); {
		case snippet.MatchString(line):
		case at != nil:
			kept = append(kept, "("+at[1]+")")
		case strings.HasPrefix(text, "Error:"):
			kept = append(kept, strings.TrimSpace(strings.TrimPrefix(text, "Error:"))+".")
		case details || len(lines) == 1:
			kept = append(kept, text)
		}
	}
	message := []rune(w.redact(strings.Join(kept, " ")))
	if len(message) > maxMessage {
		message = append(message[:maxMessage], '…')
	}
	return cmp.Or(strings.TrimRight(string(message), ".: "), "it gave no reason")
}

func (w Workdir) redact(text string) string {
	secrets := slices.Clone(w.Secrets)
	for _, entry := range slices.Concat(w.Environ, w.PlanEnviron) {
		if name, value, _ := strings.Cut(entry, "="); name != "PWD" && (secret.Named(name) || strings.HasPrefix(name, "TF_TOKEN_") || name == "TF_ENCRYPTION") {
			secrets = append(secrets, value)
		}
	}
	// The longest first, since one may contain another. The engine wraps lines, so spacing is ignored.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	text = oneLine(text)
	for _, value := range secrets {
		if value = oneLine(value); len(value) >= minSecret {
			text = strings.ReplaceAll(text, value, redacted)
		}
	}
	text = query.ReplaceAllString(userInfo.ReplaceAllString(text, "://"+redacted+"@"), "${1}"+redacted)
	words := strings.Split(text, " ")
	for i, word := range words {
		if secret.Shaped(word) {
			words[i] = redacted
		}
	}
	return strings.Join(words, " ")
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " ")
}
