package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
)

// declaration is an environment from a flag or a settings file, with absolute paths.
type declaration struct {
	EnvironmentOptions
	at finding.Location // Zero for a flag.
	// near is the folder whose root is meant if Root is empty.
	near string
}

// declarations lists the environments of the settings, then those of the flags.
func (p *Project) declarations(settings *Settings) []declaration {
	all := slices.Clone(settings.environments)
	for _, options := range p.options.Environments {
		all = append(all, declare(options, p.cwd, p.Dir))
	}
	return all
}

func declare(o EnvironmentOptions, base, near string) declaration {
	if o.Root != "" {
		o.Root = resolve(base, o.Root)
	}
	if o.State != "" && o.State != "-" {
		o.State = resolve(base, o.State)
	}
	o.VarFiles, o.BackendConfig = slices.Clone(o.VarFiles), slices.Clone(o.BackendConfig)
	for i, file := range o.VarFiles {
		o.VarFiles[i] = resolve(base, file)
	}
	for i, item := range o.BackendConfig {
		if !strings.Contains(item, "=") {
			o.BackendConfig[i] = resolve(base, item)
		}
	}
	return declaration{EnvironmentOptions: o, near: near}
}

// assign hands each root its share of the flags and settings.
func (p *Project) assign(settings *Settings) error {
	if p.options.NoState && p.options.State != "" {
		return usage("give only one of them", "--state and --no-state contradict each other")
	}
	p.absent = settings.absent
	for _, text := range p.options.Absent {
		p.absent = append(p.absent, pattern{base: p.cwd, text: text})
	}
	p.markUndeployed(settings.undeployed)
	for _, d := range p.declarations(settings) {
		if err := p.assignEnvironment(d); err != nil {
			return err
		}
	}
	if err := p.assignState(); err != nil {
		return err
	}
	for _, v := range p.options.Variables {
		if err := p.assignVariable(v); err != nil {
			return err
		}
	}
	for _, root := range p.Roots {
		root.Library = root.Err == nil && !root.looksDeployed()
	}
	return nil
}

func (p *Project) markUndeployed(patterns []pattern) {
	for _, text := range p.options.Undeployed {
		flag := pattern{base: p.cwd, text: text}
		if !slices.ContainsFunc(p.files.folders, func(f *folder) bool { return flag.covers(f.dir) }) {
			flag.base = p.Top // In a run over many repositories, the working directory is in none.
		}
		if !slices.ContainsFunc(p.files.folders, func(f *folder) bool { return flag.covers(f.dir) }) {
			p.note("", "--undeployed %q names no folder with configuration", text)
		}
		patterns = append(patterns, flag)
	}
	for _, root := range p.Roots {
		root.Undeployed = slices.ContainsFunc(patterns, func(u pattern) bool { return u.covers(root.Dir) })
		if root.Undeployed && p.hasLocalObjects(root.Dir) {
			root.Undeployed = false
			p.note(root.Dir, "this root is declared undeployed, but it has state, so it is treated as deployed")
		}
	}
}

// addressed lists the roots that the command line speaks of: those below Dir, or if there are none, its callers.
func (p *Project) addressed() []*Root {
	if i := slices.IndexFunc(p.Roots, func(r *Root) bool { return r.Outside }); i > 0 {
		return p.Roots[:i]
	}
	return p.Roots
}

func (p *Project) root(dir string) *Root {
	if i := slices.IndexFunc(p.Roots, func(r *Root) bool { return r.Dir == dir }); i >= 0 {
		return p.Roots[i]
	}
	return nil
}

// soleRoot is the root in dir, or else the only deployed one that is addressed, or nil.
func (p *Project) soleRoot(dir string) *Root {
	if root := p.root(dir); root != nil {
		return root
	}
	deployed := slices.DeleteFunc(slices.Clone(p.addressed()), func(r *Root) bool { return r.Undeployed })
	if len(deployed) == 1 {
		return deployed[0]
	}
	return nil
}

func (p *Project) assignEnvironment(d declaration) error {
	fail := func(remedy, problem string) error {
		return &finding.Reason{Code: "environment", Cause: fmt.Sprintf("the environment %q %s", d.Name, problem), Remedy: remedy, At: d.at}
	}
	fromFile := d.at.File != ""
	if d.Root == "" && fromFile && p.files.byDir[d.near] != nil {
		d.Root = d.near
	}
	root := p.root(d.Root)
	switch {
	case d.Name == "":
		return fail("give it one", "has no name")
	case d.Workspace != "" && !isWorkspaceName(d.Workspace):
		return fail("use the name that `tofu workspace list` shows", "has a workspace name that is not valid")
	case d.Root == "":
		// The meaning of a settings file may not depend on which folder is being migrated.
		if root = p.soleRoot(d.near); root == nil || fromFile {
			return fail("add its root", "does not say which root it belongs to")
		}
	case root == nil && p.files.byDir[d.Root] == nil:
		return fail("correct its root", "names a root, "+p.name(d.Root)+", that holds no configuration")
	case root == nil:
		return nil // A root that this run does not concern.
	}
	i := slices.IndexFunc(root.declared, func(other declaration) bool { return other.Name == d.Name })
	switch {
	case i < 0:
		root.declared = append(root.declared, d)
	case !fromFile && root.declared[i].at.File != "":
		root.declared[i] = d
	default:
		return fail("give each its own name", "is declared twice for "+p.name(root.Dir))
	}
	return nil
}

func (p *Project) assignState() error {
	for _, workspace := range p.options.Workspaces {
		if !isWorkspaceName(workspace) {
			return usage("use the name that `tofu workspace list` shows", "%q is not a valid workspace name", workspace)
		}
	}
	if p.options.State == "" {
		return nil
	}
	root := p.soleRoot(p.Dir)
	switch {
	case root == nil:
		return usage("name the folder of the root that it belongs to, or declare an environment for each root in "+settingsFile, "--state gives one state, but there are %d roots", len(p.addressed()))
	case len(p.options.Workspaces) > 1:
		return usage("declare an environment for each workspace", "--state gives one state, but %d workspaces are named", len(p.options.Workspaces))
	}
	workspace := root.selectedWorkspace()
	if len(p.options.Workspaces) == 1 {
		workspace = p.options.Workspaces[0]
	}
	root.declared = append(root.declared, declare(EnvironmentOptions{Workspace: workspace, State: p.options.State}, p.cwd, ""))
	return nil
}

func (p *Project) assignVariable(v Variable) error {
	if v.File != "" {
		return p.assignVarFile(v.File)
	}
	declared := p.options.Confined // One value may be meant for only some of many repositories.
	for _, root := range p.addressed() {
		if root.Err != nil || root.Tree.Module.Variables[v.Name] != nil {
			root.given, declared = append(root.given, v), true
		}
	}
	if !declared {
		return usage("check its spelling", "--var sets %q, but no root declares a variable of that name", v.Name)
	}
	return nil
}

// assignVarFile looks in the working directory, and then in each root, as after -chdir.
func (p *Project) assignVarFile(name string) error {
	shared, used := resolve(p.cwd, name), false
	owner := p.files.owner(shared)
	if owner != nil && !slices.Contains(p.addressed(), p.root(owner.dir)) {
		owner = nil
	}
	for _, root := range p.addressed() {
		file := shared
		switch {
		case !exists(shared):
			if file = filepath.Join(root.Dir, name); !exists(file) {
				continue
			}
			if err := p.confine(file); err != nil {
				return err
			}
		case owner != nil && !within(owner.dir, root.Dir):
			continue // It lies in another root.
		}
		root.given, used = append(root.given, Variable{File: resolve("", file)}), true
	}
	if !used {
		return &finding.Reason{Code: "var-file", Cause: "this var file does not exist", Remedy: "check the path given to --var-file", At: at(shared)}
	}
	return nil
}
