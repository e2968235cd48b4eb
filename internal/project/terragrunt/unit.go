// Package terragrunt finds a repository's units and stacks, and works out what they give to the engine.
package terragrunt

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/listing"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Unit is a folder with a Terragrunt configuration.
type Unit struct {
	Dir  string
	File string
	// Source is the folder of its root module, and Copied the part before "//". Both are "" while they are not known.
	Source, Copied string
	// Remote is the source, or its start, if it is downloaded.
	Remote  string
	Guesses []string // What the source may be, while it is not known.
	Err     error

	// Binary is its terraform_binary, if that is known without terragrunt.
	Binary string

	// HasRemoteState says that it has such a block, and that terragrunt can read its outputs by it, without a download.
	HasRemoteState bool

	// Generated says that a stack makes it, from the folder Template if that is in the repository.
	Generated bool
	Template  string

	Rendered *engine.Unit

	downloadDir                    string
	read, included, generatedPaths []string
	bodies                         []*hclsyntax.Body // Those of its includes, then its own: the order in which they are merged.
}

// Repository reads units and stacks without running terragrunt.
type Repository struct {
	Top   string
	InGit bool
	// DownloadDir is the cache that the user's environment names, or "".
	DownloadDir string
	Listing     *listing.Listing
	Read        func(path string) ([]byte, error)

	parsed map[string]*hclsyntax.Body // Units include the same files.
}

// Survey is what a repository holds of Terragrunt.
type Survey struct {
	Units map[string]*Unit // By folder.
	// Ungenerated lists the units of stacks that are not on the disk, or are out of date there.
	Ungenerated []Ungenerated
	// Copies holds the folders that a stack has written and that are no units. Nothing in them may be changed.
	Copies map[string]bool
}

// Survey finds the units. A file that only serves others, as their include or template, is none.
func (r *Repository) Survey() Survey {
	r.parsed = map[string]*hclsyntax.Body{}
	stacks := r.readStacks()
	s := Survey{Units: map[string]*Unit{}, Ungenerated: stacks.ungenerated, Copies: map[string]bool{}}
	for _, f := range r.Listing.Folders {
		template, generated := stacks.generated[f.Dir]
		switch {
		case !generated && stacks.holds(f.Dir):
			if s.Copies[f.Dir] = true; f.Unit != "" && !stacks.declares(f.Dir) {
				u := r.readUnit(&Unit{Dir: f.Dir, File: f.Unit})
				s.Ungenerated = append(s.Ungenerated, Ungenerated{
					Stack: stackOf(f.Dir), At: finding.Location{File: f.Unit}, Leftover: true,
					What: "this generated unit is declared no more", Uses: u.Uses(), Anywhere: u.IsUnresolved() && len(u.Guesses) == 0,
				})
			}
		case f.Unit != "" && !stacks.templates[f.Dir] && !r.lacksValues(f.Unit):
			s.Units[f.Dir] = r.readUnit(&Unit{Dir: f.Dir, File: f.Unit, Generated: generated, Template: template})
		}
	}
	for _, u := range slices.Collect(maps.Values(s.Units)) {
		for _, path := range u.included {
			if f := r.Listing.ByDir[filepath.Dir(path)]; f != nil && f.Unit == path && len(f.Files) == 0 {
				delete(s.Units, f.Dir)
			}
		}
	}
	maps.DeleteFunc(s.Units, func(dir string, u *Unit) bool { return u.Source == dir && len(r.Listing.ByDir[dir].Files) == 0 })
	return s
}

func (r *Repository) readUnit(u *Unit) *Unit {
	if strings.HasSuffix(u.File, ".json") {
		u.read = []string{u.File}
	} else if file, err := (&reader{Repository: r, unit: u}).open(u.File, 0); err != nil {
		u.read, u.Err = []string{u.File}, err
	} else {
		source, known := file.source()
		for _, part := range file.merged() {
			u.take(part)
		}
		if known || config.IsRemoteSource(source) {
			u.SetSource(source)
			return u
		}
	}
	u.Guesses = r.Listing.Mentioned(u.read)
	return u
}

// take notes what has to be known of a unit that is only a dependency, and so is never rendered.
func (u *Unit) take(part *file) {
	u.bodies = append(u.bodies, part.body)
	text := func(attribute *hclsyntax.Attribute) string {
		if attribute != nil {
			if text, known := part.text(attribute.Expr); known {
				return text
			}
		}
		return ""
	}
	u.Binary = cmp.Or(text(part.body.Attributes["terraform_binary"]), u.Binary)
	for _, block := range part.blocks("remote_state") {
		u.HasRemoteState = !slices.ContainsFunc(syntax.Arguments(block.Body), func(a syntax.Argument) bool {
			value, _ := syntax.Literal(a.Expr)
			return syntax.Uses(a.Expr, "dependency") || a.Name == "disable_dependency_optimization" && !value.RawEquals(cty.False)
		})
		if generate := block.Body.Attributes["generate"]; generate != nil {
			u.generatedPaths = append(u.generatedPaths, text(fieldOf(generate.Expr, "path")))
		}
	}
	u.downloadDir = cmp.Or(part.DownloadDir, text(part.body.Attributes["download_dir"]), u.downloadDir)
	for _, block := range part.blocks("generate") {
		u.generatedPaths = append(u.generatedPaths, text(block.Body.Attributes["path"]))
	}
}

// fieldOf is nil unless e is an object that is written with that field.
func fieldOf(e syntax.Expr, name string) *hclsyntax.Attribute {
	if object, isObject := e.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			if key, _ := item.KeyExpr.Value(nil); key.RawEquals(cty.StringVal(name)) {
				return &hclsyntax.Attribute{Name: name, Expr: item.ValueExpr}
			}
		}
	}
	return nil
}

// Files lists those that its configuration is known to read.
func (u *Unit) Files() []string { return u.read }

// GeneratedInPlace lists the files that terragrunt writes outside its cache.
func (u *Unit) GeneratedInPlace() []string {
	files := slices.Clone(u.generatedPaths)
	for _, block := range u.rendered().Generate {
		files = append(files, block.Path)
	}
	if remote := u.rendered().RemoteState; remote != nil {
		files = append(files, remote.Generate.Path)
	}
	return slices.DeleteFunc(files, func(file string) bool { return !filepath.IsAbs(file) })
}

// SetSource takes the value of terraform.source.
func (u *Unit) SetSource(source string) {
	if u.Guesses = nil; config.IsRemoteSource(source) {
		u.Remote = source
		return
	}
	source, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(source, "file::"), "file://"), "?")
	copied, sub, _ := strings.Cut(source, "//")
	u.Copied = paths.Resolve(u.Dir, copied)
	if u.Generated && paths.Within(u.Dir, u.Copied) { // The code came with the template.
		if u.Template == "" {
			u.Copied, u.Remote = "", u.Dir
			return
		}
		u.Copied = filepath.Join(u.Template, paths.Relative(u.Dir, u.Copied))
	}
	u.Source = paths.Resolve(u.Copied, strings.TrimLeft(sub, "/"))
}

// Uses lists the folders that its source is, or may be.
func (u *Unit) Uses() []string {
	if u.Source != "" {
		return []string{u.Source}
	}
	return u.Guesses
}

// IsUnresolved reports whether only terragrunt can tell its source.
func (u *Unit) IsUnresolved() bool { return u.Source == "" && u.Remote == "" }

// CheckOverlay refuses a file that terragrunt lays over the source, if it changes what the
// source's repeated blocks mean: it is not rewritten with them.
func CheckOverlay(source *config.Module, where, name, text string, onlyMoves bool) error {
	for _, block := range source.Ordered {
		if block.Repeat() == nil {
			continue
		}
		mention := regexp.MustCompile(`\b` + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(block.Addr.String(), "data.")), `\.`, `(?:\.|"?\s+")`) + `(?:[^\w-]|$)`)
		if block.File.Name == name || !onlyMoves && mention.MatchString(text) {
			return &finding.Reason{
				Code: finding.CodeTerragrunt, Cause: fmt.Sprintf("the unit's own file %s replaces or refers to %s of its source, and would not be rewritten with it", name, block.Addr),
				Remedy: "move that code into the source module", At: finding.Location{File: where},
			}
		}
	}
	return nil
}
