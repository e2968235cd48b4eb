package project

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/parallel"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// InParts opens a folder without state or engine, as several projects that share no module, and
// maps each to a result, on all cores. Keeping the syntax of a large tree costs more than parsing
// it, so each part is dropped when it is done. A module for which passive holds may serve several parts.
func InParts[T any](ctx context.Context, options Options, passive func(*config.Module) bool, visit func(*Project) (T, error)) ([]T, error) {
	options.NoState, options.NoEngine = true, true
	d, err := discover(ctx, &repository{options: options})
	if err != nil {
		return nil, err
	}
	// A root's own settings may speak of any other root.
	if slices.ContainsFunc(d.files.Settings, func(file string) bool { return !paths.Within(filepath.Dir(file), d.Dir) }) {
		if err := d.open(ctx); err != nil {
			return nil, err
		}
		result, err := visit(d.Project)
		return []T{result}, err
	}
	common := d.commonModules(passive)
	return parallel.Map(d.connected(common), func(candidates []string) (result T, err error) {
		if err := ctx.Err(); err != nil {
			return result, err
		}
		part := d.part(candidates)
		part.Loader.Loaded = common
		part.findRoots()
		if err := part.configure(ctx, d.settings); err != nil {
			return result, err
		}
		return visit(part.Project)
	})
}

// manyUsers is the number from which a module is worth looking at before the parts are made.
const manyUsers = 8

// commonModules loads the passive modules that many use, such as one that makes labels, with all that they call.
func (d *discovery) commonModules(passive func(*config.Module) bool) map[string]*config.Module {
	common := map[string]*config.Module{}
	for _, dir := range d.candidates {
		if len(d.users[dir]) < manyUsers {
			continue
		}
		modules := map[string]*config.Module{}
		if !slices.ContainsFunc(closure([]string{dir}, d.uses), func(used string) bool {
			module, err := d.Loader.Module(used)
			modules[used] = module
			return err != nil || d.files.ByDir[used] == nil || !passive(module) || d.isRoot(used, d.users[used])
		}) {
			maps.Copy(common, modules)
		}
	}
	return common
}

// connected groups the candidates that seem to use each other, directly or not, but for the common ones.
func (d *discovery) connected(common map[string]*config.Module) [][]string {
	var parts [][]string
	waiting := map[string]bool{}
	for _, dir := range d.candidates {
		waiting[dir] = common[dir] == nil
	}
	for _, dir := range d.candidates {
		if !waiting[dir] {
			continue
		}
		part := closure([]string{dir}, func(dir string) []string {
			return slices.DeleteFunc(slices.Concat(d.uses(dir), d.users[dir]), func(next string) bool { return !waiting[next] })
		})
		for _, member := range part {
			delete(waiting, member)
		}
		parts = append(parts, part)
	}
	return parts
}

func (d *discovery) part(candidates []string) *discovery {
	part := *d
	part.candidates = candidates
	part.Project = &Project{Top: d.Top, Dir: d.Dir, repository: d.repository}
	part.prepare(d.settings)
	return &part
}
