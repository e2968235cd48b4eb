package funcs

import (
	"regexp"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
)

func replace(args []cty.Value) (cty.Value, error) {
	text, search, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	if len(search) > 1 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/") {
		return replacePattern(text, search[1:len(search)-1], replacement)
	}
	growth := float64(strings.Count(text, search)) * float64(len(replacement)-len(search))
	if float64(len(text))+growth > maxBytes {
		return cty.NilVal, errBytes
	}
	return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
}

func replacePattern(text, pattern, replacement string) (cty.Value, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return cty.NilVal, err
	}
	references := float64(strings.Count(replacement, "$"))
	// A reference to a group yields at most the whole match.
	bound := func(matches, matched int) float64 {
		return float64(len(text)-matched) + float64(matches)*float64(len(replacement)) + references*float64(matched)
	}
	if bound(len(text)+1, len(text))+float64(len(text)) > maxBytes {
		matches, matched := 0, 0
		re.ReplaceAllStringFunc(text, func(match string) string {
			matches, matched = matches+1, matched+len(match)
			return ""
		})
		if bound(matches, matched) > maxBytes {
			return cty.NilVal, errBytes
		}
	}
	return cty.StringVal(re.ReplaceAllString(text, replacement)), nil
}

func timeCmp(args []cty.Value) (cty.Value, error) {
	first, firstErr := parseTimestamp(args[0])
	second, secondErr := parseTimestamp(args[1])
	if firstErr != nil || secondErr != nil {
		return cty.NilVal, fault("both arguments must be RFC 3339 timestamps")
	}
	return cty.NumberIntVal(int64(first.Compare(second))), nil
}

func parseTimestamp(v cty.Value) (time.Time, error) {
	return time.Parse(time.RFC3339, v.AsString())
}
