package bridge

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Finish takes the changes that were made to the files with their additions, and gives those to the files on
// disk, which the loader reads. An addition that nothing reads in the end is taken out again.
func (p *Plan) Finish(loader *config.Loader, changes []edit.Change) ([]edit.Change, error) {
	files, byPath := maps.Clone(p.Files), map[string]edit.Change{}
	for _, change := range changes {
		files[change.Path], byPath[change.Path] = change.New, change
	}
	for left := slices.Clone(p.additions); ; {
		edited := loader.Edited(maps.Clone(files))
		unread, err := findUnread(edited, left)
		if err != nil {
			return nil, err
		}
		if len(unread) == 0 {
			break
		}
		if err := remove(edited, files, unread); err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(a *addition) bool { _, gone := unread[a]; return gone })
	}
	for path, original := range p.originals {
		// A file whose last line had no end has gained one.
		if byPath[path] = (edit.Change{Path: path, Old: original, New: files[path]}); bytes.Equal(bytes.TrimRight(files[path], "\r\n"), bytes.TrimRight(original, "\r\n")) {
			delete(byPath, path)
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b edit.Change) int { return cmp.Compare(a.Path, b.Path) }), nil
}

// findUnread gives the range of each addition that has no use.
func findUnread(loader *config.Loader, additions []*addition) (map[*addition]hcl.Range, error) {
	unread := map[*addition]hcl.Range{}
	for _, a := range additions {
		module, err := loader.Module(a.module.Dir)
		if err != nil {
			return nil, err
		}
		if a.call != nil {
			if _, gone := unread[a.variable]; gone {
				unread[a] = module.Blocks[a.call.Addr].Body.Attributes[a.name].SrcRange
			}
			continue
		}
		read := a.block.Type == "variable" && readsName(module, "var", a.name)
		for _, dir := range a.callers {
			caller, err := loader.Module(dir)
			if err != nil {
				return nil, err
			}
			read = read || readsName(caller, "", a.name)
		}
		if _, declared := declarationOf(module, a.block.Type, a.name); !read {
			unread[a] = declared.Range()
		}
	}
	return unread, nil
}

// readsName reports whether a module reads root.name or, without a root, an output of that name.
func readsName(module *config.Module, root, name string) bool {
	reads := func(e syntax.Expr) bool {
		steps := syntax.Traversal(e)
		if root != "" {
			return syntax.StartsWith(steps, root, name)
		}
		if relative, ok := e.(*hclsyntax.RelativeTraversalExpr); ok {
			steps = relative.Traversal
		} else if ref, _ := config.RefOf(steps); ref.Kind != config.ToOther && ref.Block.Mode != addr.Module {
			return false
		}
		for i := range steps {
			if addr.StepName(steps, i) == name {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(module.Files, func(file *config.File) bool {
		return slices.ContainsFunc(syntax.Arguments(file.Body), func(argument syntax.Argument) bool { return syntax.Contains(argument.Expr, reads) })
	})
}

// remove takes additions out of the files that the loader reads.
func remove(loader *config.Loader, files map[string][]byte, unread map[*addition]hcl.Range) error {
	splices := map[string][]edit.Splice{}
	for a, span := range unread {
		splices[a.file.Path] = append(splices[a.file.Path], a.removal(files[a.file.Path], span))
	}
	for path, removals := range splices {
		module, err := loader.Module(filepath.Dir(path))
		if err != nil {
			return err
		}
		edits := hclgen.NewEdits(module)
		edits.Remove(module.FileOf(hcl.Range{Filename: path}), removals...)
		changed, err := edits.Files()
		if err != nil {
			return err
		}
		maps.Copy(files, changed)
	}
	return nil
}

// removal deletes the lines of an addition, with its comment.
func (a *addition) removal(src []byte, span hcl.Range) edit.Splice {
	lines := hclgen.Lines(src, span)
	if a.argument.Comment != "" {
		lines.Start = hclgen.LineStart(src, lines.Start-1)
	}
	if a.call == nil {
		lines.Start = hclgen.LineStart(src, lines.Start-1) // The empty line that came with it.
	}
	return lines
}
