package config

import (
	"fmt"
	"regexp"
	"slices"

	version "github.com/hashicorp/go-version"
)

var versionText = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// Admits reports whether a required_version allows the first version or a later one.
// It tries the versions at and next to the bounds, since a range that is not empty holds one of them.
func Admits(required string, first *version.Version) bool {
	constraints, err := version.NewConstraint(required)
	if err != nil {
		return true
	}
	for _, text := range append(versionText.FindAllString(required, -1), first.String()) {
		bound, err := version.NewVersion(text)
		if err != nil {
			continue
		}
		n := bound.Segments()
		next := version.Must(version.NewVersion(fmt.Sprintf("%d.%d.%d", n[0], n[1], min(n[2], 1<<30)+1)))
		if slices.ContainsFunc([]*version.Version{bound, next}, func(v *version.Version) bool { return !v.LessThan(first) && constraints.Check(v) }) {
			return true
		}
	}
	return false
}
