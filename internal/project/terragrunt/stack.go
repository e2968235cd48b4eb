package terragrunt

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/syntax"
)

const (
	stackDir   = ".terragrunt-stack"
	stackFile  = "terragrunt.stack.hcl"
	unitFile   = "terragrunt.hcl"
	valuesFile = "terragrunt.values.hcl"
)

// Ungenerated is a unit or stack that a stack file declares, and that cannot be read from the disk.
type Ungenerated struct {
	// Stack is the file in whose folder `terragrunt stack generate` makes it.
	Stack string
	At    finding.Location
	What  string // Such as `the unit "prod" is not generated`.
	// Uses lists the folders that its source may be, unless it may be Anywhere.
	Uses     []string
	Anywhere bool
	// Leftover says that it is on the disk, where terragrunt still runs it, although no stack declares it.
	Leftover bool
}

type stacks struct {
	*Repository
	// generated maps the folder of each unit that is up to date to its template, or to "" for a remote one.
	generated   map[string]string
	written     []string        // The folders into which the stacks write.
	declared    map[string]bool // Those of the units, and of the stacks that are not read.
	templates   map[string]bool
	ungenerated []Ungenerated
}

func (r *Repository) readStacks() *stacks {
	s := &stacks{Repository: r, generated: map[string]string{}, templates: map[string]bool{}, declared: map[string]bool{}}
	for _, path := range r.Listing.Stacks {
		if !s.holds(path) && !r.lacksValues(path) {
			s.read(path, path, filepath.Dir(path), 0)
		}
	}
	s.ungenerated = slices.DeleteFunc(s.ungenerated, func(u Ungenerated) bool { return s.templates[filepath.Dir(u.Stack)] })
	return s
}

// holds reports whether a stack has written a path.
func (s *stacks) holds(path string) bool {
	return strings.Contains(filepath.ToSlash(path), "/"+stackDir+"/") || slices.ContainsFunc(s.written, func(dir string) bool { return paths.Within(dir, path) })
}

// declares reports whether a folder is, or lies in, one that a stack file accounts for.
func (s *stacks) declares(dir string) bool {
	return s.declared[dir] || dir != filepath.Dir(dir) && s.declares(filepath.Dir(dir))
}

// stackOf is the outermost stack file that has generated a folder.
func stackOf(dir string) string {
	above, _, _ := strings.Cut(dir, string(filepath.Separator)+stackDir)
	return filepath.Join(above, stackFile)
}

// lacksValues recognises a catalogue's template, which reads the values that only a stack gives.
func (r *Repository) lacksValues(path string) bool {
	body, err := r.parse(path)
	if err != nil || paths.Exists(filepath.Join(filepath.Dir(path), valuesFile)) {
		return false
	}
	// Within a call, such as try(), the file may do without them.
	var needs func(e syntax.Expr) bool
	needs = func(e syntax.Expr) bool {
		_, isCall := e.(*hclsyntax.FunctionCallExpr)
		return syntax.StartsWith(syntax.Traversal(e), "values") || !isCall && slices.ContainsFunc(syntax.Children(e), needs)
	}
	var inBody func(body *hclsyntax.Body) bool
	inBody = func(body *hclsyntax.Body) bool {
		return slices.ContainsFunc(syntax.Attributes(body), func(a *hclsyntax.Attribute) bool { return needs(a.Expr) }) ||
			slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return inBody(b.Body) })
	}
	return inBody(body)
}

// read follows the stack file at path, which stands, or would be generated, in dir. Top is the outermost one.
func (s *stacks) read(top, path, dir string, depth int) {
	f, err := (&reader{Repository: s.Repository, unit: &Unit{Dir: dir}}).open(path, 0)
	if err != nil || depth > maxDepth {
		s.ungenerated = append(s.ungenerated, Ungenerated{Stack: top, At: finding.Location{File: path}, What: "this stack file cannot be read", Anywhere: true})
		return
	}
	for _, block := range slices.Concat(f.blocks("unit"), f.blocks("stack")) {
		target, template := f.folders(block)
		if template != "" {
			s.templates[template] = true
		}
		if target != "" && !s.holds(target) {
			s.written = append(s.written, target)
		}
		name := map[string]string{"unit": unitFile, "stack": stackFile}[block.Type]
		problem := s.problem(path, target, template, name)
		s.declared[target] = block.Type == "unit" || problem != ""
		switch {
		case problem == "" && block.Type == "unit":
			s.generated[target] = template
			continue
		case problem == "":
			s.read(top, filepath.Join(target, name), target, depth+1)
			continue
		}
		missing := Ungenerated{Stack: top, At: finding.At(block.TypeRange), What: fmt.Sprintf("the %s %q %s", block.Type, strings.Join(block.Labels, ""), problem)}
		switch target = cmp.Or(target, filepath.Join(dir, stackDir, block.Type)); {
		case template == "":
			missing.Anywhere = true
		case block.Type == "stack":
			s.read(top, filepath.Join(template, name), target, depth+1)
		default:
			u := s.readUnit(&Unit{Dir: target, File: filepath.Join(template, name), Generated: true, Template: template})
			missing.Uses, missing.Anywhere = u.Uses(), u.IsUnresolved() && len(u.Guesses) == 0
		}
		s.ungenerated = append(s.ungenerated, missing)
	}
}

// folders gives where a unit or stack block is generated, and from which folder of the repository. Either is "" if that is not known.
func (f *file) folders(block *hclsyntax.Block) (target, template string) {
	f.steps = 0
	text := func(name string) (string, bool) {
		if attribute := block.Body.Attributes[name]; attribute != nil {
			return f.text(attribute.Expr)
		}
		return "", false
	}
	if path, known := text("path"); known {
		target = filepath.Join(f.unit.Dir, stackDir, path)
		if beside := block.Body.Attributes["no_dot_terragrunt_stack"]; beside != nil {
			if value, _ := syntax.Literal(beside.Expr); value == cty.True {
				target = filepath.Join(f.unit.Dir, path)
			}
		}
	}
	if source, known := text("source"); known && !config.IsRemoteSource(source) {
		if dir := paths.Resolve(f.unit.Dir, source); paths.Within(f.Top, dir) {
			template = dir
		}
	}
	return target, template
}

// problem says why a generated file does not stand for what the stack file at path declares, or is "".
func (s *stacks) problem(path, target, template, name string) string {
	if target == "" {
		return "has a path that tfmod cannot compute"
	}
	generated, err := s.Read(filepath.Join(target, name))
	if err != nil {
		return "is not generated"
	}
	modified := func(path string) (at time.Time) {
		if info, err := os.Stat(path); err == nil {
			at = info.ModTime()
		}
		return at
	}
	newer := func(name string) bool { return !modified(filepath.Join(target, name)).Before(modified(path)) }
	if !slices.ContainsFunc([]string{valuesFile, stackDir + "-manifest", name}, newer) {
		return "was generated before the stack last changed"
	}
	if template != "" {
		if original, _ := s.Read(filepath.Join(template, name)); withoutHook(original) != withoutHook(generated) { // One that is gone differs too.
			return "was generated before its template last changed"
		}
	}
	return ""
}
