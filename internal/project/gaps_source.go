package project

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// findSources finds the calls that may lead to a module of this repository by another way than its path.
func (s *gapSearch) findSources(ctx context.Context) {
	for _, f := range s.files.Folders {
		if u := s.terragrunt.Units[f.Dir]; u != nil && u.Remote != "" {
			s.checkOwnRepository(ctx, f.Dir, "the unit", u.Remote, at(u.File))
		}
		if !f.Computed && !f.FromGit || s.terragrunt.Copies[f.Dir] {
			continue
		}
		module, err := s.Loader.ModuleAt(f.Dir)
		if err != nil {
			continue // If it seems to matter, it is a root that does not load.
		}
		for _, call := range module.Ordered {
			if call.Addr.Mode != addr.Module {
				continue
			}
			where := finding.At(call.Syntax.TypeRange)
			switch pieces := module.KnownText(call, "source"); {
			case config.IsRemoteSource(pieces[0]):
				s.checkOwnRepository(ctx, f.Dir, call.Addr.String(), pieces[0], where)
			case len(pieces) > 1:
				cause := fmt.Sprintf("the source of %s in %s is an expression, which may name a module of this repository", call.Addr, s.name(f.Dir))
				gap := inventory.Gap{Reason: s.reason(finding.CodeComputedSource, "", cause, "write it as a plain string for the migration", f.Dir), Dir: f.Dir}
				var fitting []string
				fitting, gap.Anywhere = s.fitting(f.Dir, pieces[0], pieces[len(pieces)-1])
				gap.At = where
				s.add(gap, fitting...)
			}
		}
	}
}

// fitting lists the folders that a source in dir may name, given how it starts and ends.
func (s *gapSearch) fitting(dir, start, end string) (dirs []string, anywhere bool) {
	below := ""
	if i := strings.LastIndexByte(start, '/'); i >= 0 {
		below = paths.Resolve(dir, start[:i+1])
	}
	end, _, _ = strings.Cut(end, "?")
	if end = path.Base(end); strings.Trim(end, "./") == "" {
		end = ""
	}
	if below == "" && end == "" {
		return nil, true
	}
	for _, f := range s.files.Folders {
		if f.Dir != dir && (below == "" || paths.Within(below, f.Dir)) && strings.HasSuffix(f.Dir, end) {
			dirs = append(dirs, f.Dir)
		}
	}
	return dirs, false
}

var fixedRef = regexp.MustCompile(`^[0-9a-f]{7,64}$|\d+\.\d+|^v\d+$`)

// checkOwnRepository finds a source that follows a branch of this repository: what is merged reaches it at the next init.
func (s *gapSearch) checkOwnRepository(ctx context.Context, dir, caller, source string, where finding.Location) {
	if s.remotes == nil {
		s.remotes = s.checkout.Remotes(ctx)
		s.tags, s.branches = s.checkout.Refs(ctx)
	}
	from := config.ParsePackage(source)
	ref := from.Query.Get("ref")
	if !slices.Contains(s.remotes, from.Location) || slices.Contains(s.tags, ref) || !slices.Contains(s.branches, ref) && fixedRef.MatchString(ref) {
		return
	}
	cause := fmt.Sprintf("%s in %s takes its code from a branch of this repository, and would get the rewrite without moves", caller, s.name(dir))
	reason := s.reason(finding.CodeOwnRepository, "", cause, "give that source a relative path, or a tag as its ref", dir)
	reason.At = where
	s.add(inventory.Gap{Reason: reason, Dir: dir}, paths.Resolve(s.Top, from.Subdir))
}
