package project

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/project/listing"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
)

// Gaps lists the callers that may exist and could not be read, but for those declared undeployed.
func (p *Project) Gaps(ctx context.Context) []*inventory.Gap {
	s := p.newGapSearch()
	s.findUnloaded()
	s.findNotCheckedOut(ctx)
	s.findStacks()
	s.findLinkedUnits()
	s.findSources(ctx)
	return s.found
}

// NotCheckedOut lists those of the gaps below Dir whose code is not on the disk.
func (p *Project) NotCheckedOut(ctx context.Context) []*finding.Reason {
	s := p.newGapSearch()
	s.findNotCheckedOut(ctx)
	return p.Unread(s.found)
}

// Unread picks the gaps that may hide roots below Dir.
func (p *Project) Unread(gaps []*inventory.Gap) []*finding.Reason {
	var reasons []*finding.Reason
	for _, gap := range gaps {
		if gap.Unread && paths.Within(p.Dir, gap.Dir) {
			reasons = append(reasons, gap.Reason)
		}
	}
	return reasons
}

func (p *Project) newGapSearch() *gapSearch {
	s := &gapSearch{Project: p, checkout: p.checkout(), absent: map[string]*listing.Folder{}}
	for _, f := range p.lacking.Folders {
		s.absent[f.Dir] = f
	}
	return s
}

type gapSearch struct {
	*Project
	checkout listing.Checkout
	absent   map[string]*listing.Folder
	found    []*inventory.Gap

	remotes, tags, branches []string
}

// add records a gap that leads to the given folders, and from there to all that they call or link to.
func (s *gapSearch) add(gap inventory.Gap, leadsTo ...string) {
	if s.isUndeployed(gap.Dir) {
		return
	}
	gap.Reach = closure(leadsTo, func(dir string) (next []string) {
		for _, f := range []*listing.Folder{s.files.ByDir[dir], s.absent[dir]} {
			if f != nil {
				next = slices.Concat(next, f.Calls, f.Guesses, f.Links)
			}
		}
		if u := s.terragrunt.Units[dir]; u != nil {
			next = append(next, u.Uses()...)
		}
		return next
	})
	s.found = append(s.found, &gap)
}

func (s *gapSearch) reason(code, file, cause, remedy, dir string) *finding.Reason {
	return &finding.Reason{Code: code, Cause: cause, At: at(file), Remedy: fmt.Sprintf("%s, or pass --undeployed %s if nothing there is deployed", remedy, s.name(dir))}
}

// findUnloaded finds the roots that do not load, and the files that do not even show what they call.
func (s *gapSearch) findUnloaded() {
	for _, f := range s.files.Folders {
		switch u := s.terragrunt.Units[f.Dir]; {
		case s.terragrunt.Copies[f.Dir]:
		case f.Opaque != "":
			cause := fmt.Sprintf("%s is encrypted or no configuration at all, so what it calls is not known", s.name(f.Opaque))
			s.add(inventory.Gap{Reason: s.reason(finding.CodeUnreadableCaller, f.Opaque, cause, "decrypt or restore it", f.Dir), Dir: f.Dir, Anywhere: true}, f.Dir)
		case u != nil && u.Err != nil && len(u.Guesses) == 0:
			cause := fmt.Sprintf("the source of the unit %s is not known: %s", s.name(f.Dir), reasonOf(u.Err).Cause)
			s.add(inventory.Gap{Reason: s.reason(finding.CodeUnreadableCaller, u.File, cause, "make `terragrunt render` work there", f.Dir), Dir: f.Dir, Anywhere: true})
		}
	}
	for _, root := range s.Roots {
		if root.Err == nil {
			continue
		}
		reason := *reasonOf(root.Err)
		if len(s.Roots) > 1 {
			reason.Cause = fmt.Sprintf("it serves the root %s, where %s", s.name(root.Dir), reason.Cause)
		}
		s.add(inventory.Gap{Reason: &reason, Dir: root.Dir}, root.Dir)
	}
}

func (s *gapSearch) findNotCheckedOut(ctx context.Context) {
	for _, f := range s.lacking.Folders {
		cause := s.name(f.Dir) + " is in git but outside this sparse checkout, so it can get no moves"
		reason := s.reason(finding.CodeSparseCheckout, f.Dir, cause, "run `git sparse-checkout add "+s.name(f.Dir)+"`", f.Dir)
		s.add(inventory.Gap{Reason: reason, Dir: f.Dir, Anywhere: f.Opaque != "", Unread: true}, f.Dir)
	}
	for _, dir := range s.lacking.Submodules {
		cause := fmt.Sprintf("the submodule %s is not checked out, so a root in it would not be seen", s.name(dir))
		s.add(inventory.Gap{Reason: s.reason(finding.CodeSubmodule, dir, cause, "run `git submodule update --init`", dir), Dir: dir, Anywhere: true, Unread: true})
	}
	for _, unreadable := range s.files.Unreadable {
		// What git ignores is no root of this repository, and is often another user's, such as a container's volume.
		if dir := unreadable.At.File; len(s.checkout.Ignored(ctx, filepath.Dir(dir), filepath.Base(dir))) == 0 {
			cause := fmt.Sprintf("a root in %s would not be seen: %s", s.name(dir), unreadable.Cause)
			s.add(inventory.Gap{Reason: s.reason(finding.CodeUnreadableCaller, dir, cause, unreadable.Remedy, dir), Dir: dir, Anywhere: true, Unread: true})
		}
	}
}

func (s *gapSearch) findStacks() {
	for _, f := range s.files.Components {
		cause := fmt.Sprintf("the Terraform stack in %s keeps its state where tfmod cannot read it, so it can get no moves", s.name(f.Dir))
		reason := s.reason(finding.CodeStack, f.Paths()[0], cause, "re-key what it calls by hand", f.Dir)
		s.add(inventory.Gap{Reason: reason, Dir: f.Dir, Unread: true}, f.Uses()...)
	}
	for _, unit := range s.terragrunt.Ungenerated {
		dir := filepath.Dir(unit.Stack)
		remedy := "run `terragrunt stack generate` there"
		if unit.Leftover {
			remedy = "remove its folder if it is destroyed"
		} else if terragrunt.MayGenerate(unit.Stack) {
			remedy += " or add --init"
		}
		reason := s.reason(finding.CodeStack, "", fmt.Sprintf("in the stack %s, %s", s.name(unit.Stack), unit.What), remedy, dir)
		reason.At = unit.At
		s.add(inventory.Gap{Reason: reason, Dir: dir, Anywhere: unit.Anywhere, Unread: true}, unit.Uses...)
	}
}

// findLinkedUnits finds the second paths of units. Terragrunt goes by the path, so each may have other inputs and another state.
func (s *gapSearch) findLinkedUnits() {
	for _, link := range s.files.FolderLinks {
		if units := s.unitsBehind(link); len(units) > 0 {
			reason := &finding.Reason{
				Code: finding.CodeUnreadableCaller, Cause: fmt.Sprintf("the link %s makes another unit of %s, whose state tfmod does not read", s.name(link), s.name(units[0])),
				Remedy: "replace the link by a folder with its own terragrunt.hcl, or remove it", At: at(link),
			}
			s.add(inventory.Gap{Reason: reason, Dir: link, Unread: true}, units...)
		}
	}
}

func (p *Project) unitsBehind(link string) []string {
	target := paths.Resolve("", link)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.terragrunt.Units)), func(dir string) bool { return !paths.Within(target, dir) })
}

// isUndeployed reports whether the user says so of a folder, and no state in it says otherwise.
func (p *Project) isUndeployed(dir string) bool {
	return slices.ContainsFunc(p.undeployed, func(u paths.Pattern) bool { return u.Covers(dir) }) && !p.hasLocalObjects(dir)
}

// Unchanged fails if a file that was read has changed since, or a folder has gained or lost one that an engine loads.
func (p *Project) Unchanged() error { return p.seen.Unchanged() }
