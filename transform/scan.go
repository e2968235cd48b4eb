package transform

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/hazard"
	"github.com/tfmod/tfmod/internal/parallel"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// Scan lists the positional blocks and hazards at or below some folders, by default the working
// directory. It reads no state and runs no program. A block is Migrated if Migrate would migrate
// it, as far as that can be told without state. A broken file is in Result.Errors, and the scan goes on.
func Scan(ctx context.Context, dirs ...string) (*Result, error) {
	return ScanWith(ctx, ScanOptions{Dirs: dirs})
}

// ScanOptions say what to scan.
type ScanOptions struct {
	Dirs []string
	// Exclude leaves files and folders out: a name or glob without a slash at any depth, and
	// a path or glob with one from the working directory or from one of Dirs.
	Exclude []string
	// Confined distrusts the repository, as in Inputs.
	Confined bool
}

// Validate reports a pattern that cannot be read.
func (o ScanOptions) Validate() error {
	_, err := newExclusion(o)
	return err
}

// ScanWith is Scan with options.
func ScanWith(ctx context.Context, o ScanOptions) (*Result, error) {
	if len(o.Dirs) == 0 {
		o.Dirs = []string{"."}
	}
	excluded, err := newExclusion(o)
	if err != nil {
		return nil, err
	}
	all := &Result{}
	for _, dir := range o.Dirs {
		results, err := scanDir(ctx, Inputs{Dir: dir, Confined: o.Confined}, excluded)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			all.Errors = append(all.Errors, reasonOf(err))
		}
		for _, result := range results {
			all.Top = cmp.Or(all.Top, result.Top)
			all.Blocks, all.Errors = append(all.Blocks, result.Blocks...), append(all.Errors, result.Errors...)
			all.Hazards, all.Gaps = append(all.Hazards, result.Hazards...), append(all.Gaps, result.Gaps...)
		}
	}
	sortBlocks(all.Blocks)
	all.Blocks = slices.CompactFunc(all.Blocks, func(a, b Block) bool { return a.At == b.At })
	all.Hazards = distinctHazards(all.Hazards)
	all.Errors, all.Gaps = distinctReasons(all.Errors), distinctReasons(all.Gaps)
	return all, nil
}

// scanDir gives one result for each group of roots.
func scanDir(ctx context.Context, inputs Inputs, excluded exclusion) ([]*Result, error) {
	var once sync.Once
	var noBackend func(*config.Tree) []Hazard
	unread := &Result{}
	parts, err := project.InParts(ctx, inputs, isPassive, func(p *project.Project) ([]*Result, error) {
		once.Do(func() { noBackend, unread = hazard.NoBackend(p.Top), &Result{Top: p.Top, Gaps: p.NotCheckedOut(ctx)} })
		return scanProject(ctx, p, noBackend, excluded)
	})
	if err != nil {
		return nil, err
	}
	return append(slices.Concat(parts...), excluded.filter(unread, nil)), nil
}

// isPassive reports whether no caller can make a block of a module positional, so that its callers need not be seen together.
func isPassive(m *config.Module) bool { return !shape.Suspect(m) && !hasForEach(m) }

func scanProject(ctx context.Context, p *project.Project, noBackend func(*config.Tree) []Hazard, excluded exclusion) ([]*Result, error) {
	roots := slices.DeleteFunc(slices.Concat(p.Roots, p.Stranded()), excluded.coversAllOf)
	results, err := parallel.Map(independent(roots), func(group []*project.Root) (*Result, error) {
		r := newRun(p, group, Options{})
		r.scanning = true
		if err := r.analyseExtended(ctx); err != nil {
			return nil, err
		}
		if err := r.runPasses(ctx); err != nil {
			return nil, err
		}
		if err := r.followPositions(ctx); err != nil {
			return nil, err
		}
		result := r.result()
		err := r.finish(result)
		return excluded.filter(result, group), err
	})
	return append(results, excluded.filter(&Result{Top: p.Top, Hazards: hazardsIn(roots, noBackend)}, nil)), err
}

// independent groups the roots so that no two groups share a module.
func independent(roots []*project.Root) [][]*project.Root {
	leader := make([]int, len(roots))
	find := func(i int) int {
		for leader[i] != i {
			leader[i] = leader[leader[i]]
			i = leader[i]
		}
		return i
	}
	firstCaller := map[string]int{}
	for i, root := range roots {
		if leader[i] = i; root.Tree == nil {
			continue
		}
		for tree := range root.Tree.All() {
			if first, ok := firstCaller[tree.Module.Dir]; ok {
				leader[find(i)] = find(first)
			} else {
				firstCaller[tree.Module.Dir] = i
			}
		}
	}
	groups := make([][]*project.Root, len(roots))
	for i, root := range roots {
		groups[find(i)] = append(groups[find(i)], root)
	}
	return slices.DeleteFunc(groups, func(group []*project.Root) bool { return group == nil })
}
