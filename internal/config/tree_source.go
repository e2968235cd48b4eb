package config

import (
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

var (
	remoteStart = regexp.MustCompile(`^(?:\w+::|[a-z][\w+]+://|[\w-]+@|[\w-]+(?:\.[\w-]+)+/)`)
	// transport is what stands before the path of a package: a getter, a scheme, a user, and a host with its port.
	transport = regexp.MustCompile(`^(?:\w+::)?(?:[a-z][\w+]*://)?(?:[^/@]*@)?([^/:]*)(?::\d+/|[:/])`)
)

// IsRemoteSource reports whether a source, or its start, names a package that is downloaded.
func IsRemoteSource(source string) bool {
	return remoteStart.MatchString(source) && !strings.HasPrefix(source, "file:")
}

// Package is a source or a git remote, in a form that is the same for all its spellings.
type Package struct {
	Location string // Host and path, without transport, credentials and ".git".
	Subdir   string
	Query    url.Values
}

// ParsePackage takes any source that is not a relative path.
func ParsePackage(source string) Package {
	source, query, _ := strings.Cut(source, "?")
	source, subdir, _ := strings.Cut(transport.ReplaceAllString(source, "$1/"), "//")
	// These hosts need no "//" before a subfolder.
	if parts := strings.SplitN(source, "/", 4); len(parts) == 4 && (parts[0] == "github.com" || parts[0] == "bitbucket.org") && !strings.Contains(path.Base(source), ".") {
		source, subdir = path.Join(parts[:3]...), path.Join(parts[3], subdir)
	}
	values, _ := url.ParseQuery(query) // What does parse is enough to compare by.
	return Package{strings.ToLower(strings.TrimSuffix(strings.TrimRight(source, "/"), ".git")), path.Join(".", subdir), values}
}

// recordedAs reports whether init would record a source as the other, to which it adds the default registry.
func (p Package) recordedAs(other Package) bool {
	same := p.Location == other.Location || strings.HasSuffix(other.Location, "/"+p.Location)
	if strings.Contains(p.Location, "amazonaws.com/") { // A bucket's name may move from the host to the path.
		same = path.Base(p.Location) == path.Base(other.Location)
	}
	return same && p.Subdir == other.Subdir && maps.EqualFunc(p.Query, other.Query, slices.Equal)
}

// A chain of locals that is longer than this is taken as unknown.
const maxSourceSteps = 100

// KnownText gives the pieces of a call's argument that no variable can change. Between
// each two stands something unknown, so a single piece is the whole text.
func (m *Module) KnownText(call *Block, argument string) []string {
	pieces, steps := []string{""}, 0
	var add func(e syntax.Expr)
	add = func(e syntax.Expr) {
		e, steps = syntax.Bare(e), steps+1
		template, isTemplate := e.(*hclsyntax.TemplateExpr)
		switch text, constant := syntax.String(e); {
		case constant:
			pieces[len(pieces)-1] += text
		case steps < maxSourceSteps && isTemplate:
			for _, part := range template.Parts {
				add(part)
			}
		case steps < maxSourceSteps && ExactRef(e).Kind == ToLocal && m.Locals[ExactRef(e).Name] != nil:
			add(m.Locals[ExactRef(e).Name].Expr)
		default:
			pieces = append(pieces, "")
		}
	}
	if attribute := call.Body.Attributes[argument]; attribute != nil {
		add(attribute.Expr)
	}
	return pieces
}

// Installed is what init has recorded of a module call.
type Installed struct{ Key, Source, Version, Dir string }

// InstalledModules reads the manifest of init, by call path. Its folders start at the one in which init ran.
func InstalledModules(workingDir, dataDir string) map[string]Installed {
	src, err := ReadFile(filepath.Join(dataDir, "modules", "modules.json"))
	var manifest struct{ Modules []Installed }
	if err != nil || json.Unmarshal(src, &manifest) != nil {
		return nil
	}
	installed := map[string]Installed{}
	for _, module := range manifest.Modules {
		if module.Dir = filepath.FromSlash(module.Dir); !filepath.IsAbs(module.Dir) {
			module.Dir = filepath.Join(workingDir, module.Dir)
		}
		if _, err := os.Stat(module.Dir); err == nil {
			installed[module.Key] = module
		}
	}
	return installed
}

// fits reports whether it is what the call asks for today, as far as that is known without variables.
func (i Installed) fits(m *Module, call *Block) bool {
	if source := m.KnownText(call, "source"); len(source) == 1 && i.Source != "" && !strings.HasPrefix(i.Source, ".") &&
		!ParsePackage(source[0]).recordedAs(ParsePackage(i.Source)) {
		return false
	}
	wanted := m.KnownText(call, "version")
	constraints, err := version.NewConstraint(wanted[0])
	if len(wanted) > 1 || err != nil {
		return true
	}
	have, err := version.NewVersion(i.Version)
	return err != nil || constraints.Check(have)
}
