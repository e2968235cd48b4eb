package verify

import (
	"encoding/json"
	"maps"
	"slices"
)

// A plan's values are JSON of any shape. unknown stands for a part that is known only after the apply.
type unknown struct{}

// MarshalJSON gives text that no string of a real plan is.
func (unknown) MarshalJSON() ([]byte, error) { return []byte(`"\u0000unknown"`), nil }

// withUnknowns merges a plan's after and after_unknown.
func withUnknowns(value, mask any) any {
	switch mask := mask.(type) {
	case bool:
		if mask {
			return unknown{}
		}
	case map[string]any:
		if known, ok := value.(map[string]any); ok {
			merged := maps.Clone(known)
			for name, part := range mask {
				merged[name] = withUnknowns(known[name], part)
			}
			return merged
		}
	case []any:
		if known, ok := value.([]any); ok && len(known) == len(mask) {
			merged := slices.Clone(known)
			for i, part := range mask {
				merged[i] = withUnknowns(known[i], part)
			}
			return merged
		}
	}
	return value
}

// compatible reports whether two values may turn out equal. Providers store an unset argument as null or as empty.
func compatible(a, b any) bool {
	if a == (unknown{}) || b == (unknown{}) || a == nil && isEmpty(b) || b == nil && isEmpty(a) {
		return true
	}
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && covers(a, b) && !slices.ContainsFunc(slices.Collect(maps.Keys(b)), func(name string) bool {
			_, shared := a[name]
			return !shared && !compatible(nil, b[name])
		})
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, compatible)
	}
	return a == b
}

// covers reports whether whole is compatible with part in each of part's attributes.
func covers(part, whole map[string]any) bool {
	for name, value := range part {
		if !compatible(value, whole[name]) {
			return false
		}
	}
	return true
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

func fingerprint(value any) string {
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}
