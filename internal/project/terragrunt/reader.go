package terragrunt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/syntax"
)

const (
	maxDepth = 8
	maxSteps = 1000
	maxText  = 4096
)

// reader works out where a unit's source is without running terragrunt, which is slow and
// runs the repository's code. It knows the functions that build paths; all else is unknown.
type reader struct {
	*Repository
	unit  *Unit
	steps int
}

// file is a configuration file as one unit sees it.
type file struct {
	*reader
	path     string
	body     *hclsyntax.Body
	depth    int
	includes map[string]*file
}

func (r *Repository) parse(path string) (*hclsyntax.Body, error) {
	if r.parsed[path] == nil {
		src, err := r.Read(path)
		if err == nil {
			r.parsed[path], err = config.ParseBody(path, src)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.parsed[path], nil
}

func (r *reader) open(path string, depth int) (*file, error) {
	body, err := r.parse(path)
	if err != nil {
		return nil, err
	}
	r.unit.read = append(r.unit.read, path)
	return &file{reader: r, path: path, body: body, depth: depth}, nil
}

// merged lists the files that it includes, and then itself.
func (f *file) merged() []*file {
	var files []*file
	for _, block := range f.blocks("include") {
		if included := f.includes[strings.Join(block.Labels, "")]; included != nil {
			files = append(files, included)
		}
	}
	return append(files, f)
}

func (f *file) blocks(kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(f.body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != kind })
}

func (f *file) attribute(kind, name string) syntax.Expr {
	for _, block := range f.blocks(kind) {
		if attribute := block.Body.Attributes[name]; attribute != nil {
			return attribute.Expr
		}
	}
	return nil
}

// source returns the unit's source, "" if it has none, or as much of its start as is known.
func (f *file) source() (text string, known bool) {
	f.includes, known = map[string]*file{}, true
	defining := f
	for _, block := range f.blocks("include") {
		var included *file
		if path := block.Body.Attributes["path"]; path != nil {
			included = f.openOther(f.text(path.Expr))
		}
		if included == nil {
			known = false
			continue
		}
		f.includes[strings.Join(block.Labels, "")] = included
		f.unit.included = append(f.unit.included, included.path)
		if included.attribute("terraform", "source") != nil {
			defining = included
		}
	}
	if own := f.attribute("terraform", "source"); own != nil {
		return f.text(own)
	}
	if inherited := defining.attribute("terraform", "source"); inherited != nil && known {
		return defining.text(inherited)
	}
	return "", known
}

func (f *file) openOther(path string, known bool) *file {
	if !known || f.depth >= maxDepth {
		return nil
	}
	other, _ := f.open(paths.Resolve(filepath.Dir(f.path), path), f.depth+1) // What it would have given is unknown.
	return other
}

func (f *file) text(e syntax.Expr) (string, bool) {
	if f.steps++; f.steps > maxSteps {
		return "", false
	}
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.TemplateExpr:
		var text string
		for _, part := range e.Parts {
			next, known := f.text(part)
			if text += next; !known || len(text) > maxText {
				return text, false
			}
		}
		return text, true
	case *hclsyntax.ScopeTraversalExpr:
		return f.reference(stepNames(e.Traversal))
	case *hclsyntax.FunctionCallExpr:
		return f.call(e)
	}
	return syntax.String(e)
}

func stepNames(t hcl.Traversal) []string {
	names := make([]string, len(t))
	for i := range t {
		names[i] = addr.StepName(t, i)
	}
	return names
}

// reference follows local.x, include.NAME.locals.x, and local.config.locals.x after read_terragrunt_config.
func (f *file) reference(names []string) (string, bool) {
	var owner *file
	switch {
	case len(names) == 2 && names[0] == "values":
		if values := f.openOther(filepath.Join(f.unit.Dir, valuesFile), paths.Exists(filepath.Join(f.unit.Dir, valuesFile))); values != nil && values.body.Attributes[names[1]] != nil {
			return values.text(values.body.Attributes[names[1]].Expr)
		}
	case len(names) == 2 && names[0] == "local":
		owner = f
	case len(names) == 3 && names[0] == "include" && names[1] == "locals":
		owner = f.includes[""]
	case len(names) != 4 || names[2] != "locals":
	case names[0] == "include":
		owner = f.includes[names[1]]
	case names[0] == "local" && f.attribute("locals", names[1]) != nil:
		if path, ok := syntax.Unary(f.attribute("locals", names[1]), "read_terragrunt_config"); ok {
			owner = f.openOther(f.text(path))
		}
	}
	if owner != nil {
		if local := owner.attribute("locals", names[len(names)-1]); local != nil {
			return owner.text(local)
		}
	}
	return "", false
}

func (f *file) call(e *hclsyntax.FunctionCallExpr) (string, bool) {
	args := []string{}
	for _, arg := range e.Args {
		text, known := f.text(arg)
		if !known {
			return "", false
		}
		args = append(args, text)
	}
	dir := f.unit.Dir
	parent := f.parentDir(args)
	switch top, one := f.Top, len(args) == 1; {
	case f.depth > 0 && !slices.Contains(f.unit.included, f.path) && e.Name != "get_repo_root":
		// In a file that is read and not included, most functions start from that file.
	case e.Name == "get_terragrunt_dir" || e.Name == "get_original_terragrunt_dir":
		return dir, true
	case e.Name == "get_repo_root":
		return top, f.InGit
	case e.Name == "get_path_to_repo_root":
		return paths.Relative(dir, top), f.InGit
	case e.Name == "get_path_from_repo_root":
		return paths.Relative(top, dir), f.InGit
	case e.Name == "get_parent_terragrunt_dir":
		return parent, parent != ""
	case e.Name == "path_relative_to_include":
		return paths.Relative(parent, dir), parent != ""
	case e.Name == "path_relative_from_include":
		return paths.Relative(dir, parent), parent != ""
	case e.Name == "find_in_parent_folders":
		return findAbove(dir, append(args, "terragrunt.hcl")[0])
	case e.Name == "dirname" && one:
		return filepath.Dir(args[0]), true
	case e.Name == "basename" && one:
		return filepath.Base(args[0]), true
	}
	return "", false
}

// parentDir is the folder of the include that a function means, or "" if that is not clear.
func (f *file) parentDir(args []string) string {
	if f.depth > 0 || len(f.blocks("include")) == 0 {
		return filepath.Dir(f.path)
	}
	for name, included := range f.includes {
		if slices.Contains(args, name) || len(args) == 0 && len(f.blocks("include")) == 1 {
			return filepath.Dir(included.path)
		}
	}
	return ""
}

func findAbove(dir, name string) (string, bool) {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if path := filepath.Join(parent, name); paths.Exists(path) {
			return path, true
		}
	}
	return "", false
}
