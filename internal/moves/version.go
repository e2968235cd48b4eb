package moves

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	version "github.com/hashicorp/go-version"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

var (
	firstWithMoved      = version.Must(version.NewVersion("1.1.0"))
	firstAcrossPackages = version.Must(version.NewVersion("1.3.0"))
	versionText         = regexp.MustCompile(`\d+(\.\d+){0,2}`)
)

// checkVersion objects to each move that no engine within required_version would take.
func (p *planner) checkVersion(moves []*move) {
	var required []string
	for t := range p.root.Tree.All() {
		for _, constraint := range t.Module.RequiredCore {
			if !slices.Contains(required, constraint) {
				required = append(required, constraint)
			}
		}
	}
	text := strings.Join(required, ", ")
	knowsMoved, crossesPackages := admits(text, firstWithMoved), admits(text, firstAcrossPackages)
	for _, m := range moves {
		switch {
		case !knowsMoved:
			p.object(m.block, finding.CodeRequiredVersion, "allow 1.1 or later, or "+offerScripts, "required_version %q excludes moved blocks, which came with Terraform 1.1", text)
		case !crossesPackages && (p.inRemoteModule(m.From) || p.inRemoteModule(m.To)):
			p.object(m.block, finding.CodeRequiredVersion, "allow 1.3 or later, or "+offerScripts,
				"required_version %q excludes a moved block that reaches into a remote module, which came with Terraform 1.3", text)
		}
	}
}

func (p *planner) inRemoteModule(at addr.Path) bool {
	for i := range at {
		if tree := p.root.Tree.Descend(at[:i]); tree != nil && tree.ReadOnly && !p.root.Tree.ReadOnly {
			return true
		}
	}
	return false
}

// admits reports whether a constraint allows the first version or a later one.
// It tries the versions at and next to the bounds, since a range that is not empty holds one of them.
func admits(required string, first *version.Version) bool {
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
