package moves

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	version "github.com/hashicorp/go-version"
)

var (
	firstWithMoved = version.Must(version.NewVersion("1.1.0"))
	versionText    = regexp.MustCompile(`\d+(\.\d+){0,2}`)
)

// checkVersion objects to every move if required_version admits no engine that knows moved blocks.
func (p *planner) checkVersion(moves []*move) {
	var required []string
	for t := range p.root.Tree.All() {
		for _, constraint := range t.Module.RequiredCore {
			if !slices.Contains(required, constraint) {
				required = append(required, constraint)
			}
		}
	}
	if text := strings.Join(required, ", "); !admitsMoved(text) {
		for _, m := range moves {
			p.object(m.block, "required-version", "allow 1.1 or later, or "+offerScripts, "required_version %q excludes moved blocks, which came with Terraform 1.1", text)
		}
	}
}

// admitsMoved tries the versions at and next to the bounds, since a range that is not empty holds one of them.
func admitsMoved(required string) bool {
	constraints, err := version.NewConstraint(required)
	if err != nil {
		return true
	}
	for _, text := range append(versionText.FindAllString(required, -1), firstWithMoved.String()) {
		bound, err := version.NewVersion(text)
		if err != nil {
			continue
		}
		n := bound.Segments()
		next := version.Must(version.NewVersion(fmt.Sprintf("%d.%d.%d", n[0], n[1], min(n[2], 1<<30)+1)))
		if slices.ContainsFunc([]*version.Version{bound, next}, func(v *version.Version) bool { return !v.LessThan(firstWithMoved) && constraints.Check(v) }) {
			return true
		}
	}
	return false
}
