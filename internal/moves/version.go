package moves

import (
	"slices"
	"strings"

	version "github.com/hashicorp/go-version"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

var (
	firstWithMoved      = version.Must(version.NewVersion("1.1.0"))
	firstAcrossPackages = version.Must(version.NewVersion("1.3.0"))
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
	knowsMoved, crossesPackages := config.Admits(text, firstWithMoved), config.Admits(text, firstAcrossPackages)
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
