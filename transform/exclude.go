package transform

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project"
)

// exclusion is the paths that a scan leaves out.
type exclusion struct {
	globs []string
	bases []string // The folders at which a relative glob may start.
}

func newExclusion(o ScanOptions) (exclusion, error) {
	var e exclusion
	for _, pattern := range o.Exclude {
		text := strings.TrimRight(filepath.ToSlash(pattern), "/")
		if text == "" || !doublestar.ValidatePattern(text) {
			return e, &Reason{
				Code: finding.CodeUsage, Cause: fmt.Sprintf("--exclude %q is no name, path or glob", pattern),
				Remedy: "write one such as vendor or 'modules/*/examples', and close each [ and {",
			}
		}
		switch {
		case filepath.IsAbs(pattern):
			text = filepath.ToSlash(realPath(text))
		case !strings.Contains(text, "/") && text != "." && text != "..":
			text = "**/" + text
		}
		e.globs = append(e.globs, path.Join(text, "**"))
	}
	for _, dir := range o.Dirs {
		e.bases = append(e.bases, realPath(dir))
	}
	if !o.Confined {
		e.bases = append(e.bases, realPath("."))
	}
	return e, nil
}

// realPath is a path as a result has it. One that does not exist stays as it is.
func realPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

func (e exclusion) covers(name string) bool {
	return name != "" && slices.ContainsFunc(e.globs, func(glob string) bool {
		if filepath.IsAbs(glob) {
			return doublestar.MatchUnvalidated(glob, filepath.ToSlash(name))
		}
		return slices.ContainsFunc(e.bases, func(base string) bool {
			relative, err := filepath.Rel(base, name)
			return err == nil && (filepath.IsLocal(relative) || strings.HasPrefix(glob, "../")) && doublestar.MatchUnvalidated(glob, filepath.ToSlash(relative))
		})
	})
}

// coversAllOf reports whether a root can be dropped. One that calls a module which stays is kept for the inputs that it gives.
func (e exclusion) coversAllOf(root *project.Root) bool {
	if !e.covers(root.Dir) {
		return false
	}
	if root.Tree != nil {
		for tree := range root.Tree.All() {
			if !tree.ReadOnly && !e.covers(tree.Module.Dir) {
				return false
			}
		}
	}
	return true
}

// filter takes what is excluded out of a result. A broken file still counts if it stops a root that is not excluded.
func (e exclusion) filter(result *Result, roots []*project.Root) *Result {
	stopping := map[Reason]bool{}
	for _, root := range roots {
		if root.Err != nil {
			stopping[*reasonOf(root.Err)] = true
		}
	}
	result.Blocks = slices.DeleteFunc(result.Blocks, func(b Block) bool { return e.covers(b.At.File) })
	result.Hazards = slices.DeleteFunc(result.Hazards, func(h Hazard) bool { return e.covers(h.At.File) })
	result.Errors = slices.DeleteFunc(result.Errors, func(r *Reason) bool { return e.covers(r.At.File) && !stopping[*r] })
	result.Gaps = slices.DeleteFunc(result.Gaps, func(r *Reason) bool { return e.covers(r.At.File) })
	return result
}
