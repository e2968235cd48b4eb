package project

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/listing"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/suggest"
)

// declaration is an environment from a flag or a settings file, with absolute paths.
type declaration struct {
	EnvironmentOptions
	at finding.Location // Zero for a flag.
	// near is the folder whose root is meant if Root is empty.
	near string
	// inferred says that only the names of files declare it, so it need not be deployed.
	inferred bool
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
		o.Root = paths.Resolve(base, o.Root)
	}
	if o.State != "" && o.State != "-" {
		o.State = paths.Resolve(base, o.State)
	}
	o.VarFiles, o.BackendConfig = slices.Clone(o.VarFiles), slices.Clone(o.BackendConfig)
	for i, file := range o.VarFiles {
		o.VarFiles[i] = paths.Resolve(base, file)
	}
	for i, item := range o.BackendConfig {
		if !strings.Contains(item, "=") {
			o.BackendConfig[i] = paths.Resolve(base, item)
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
		p.absent = append(p.absent, paths.Pattern{Base: p.cwd, Text: text})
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

func (p *Project) markUndeployed(patterns []paths.Pattern) {
	p.undeployed = slices.Clone(patterns)
	for _, text := range p.options.Undeployed {
		flag := paths.Pattern{Base: p.cwd, Text: text}
		namesAny := func() bool {
			return slices.ContainsFunc(slices.Concat(p.files.Folders, p.files.Components, p.lacking.Folders), func(f *listing.Folder) bool { return flag.Covers(f.Dir) }) ||
				slices.ContainsFunc(slices.Concat(p.files.Stacks, p.lacking.Submodules), flag.Covers) ||
				slices.ContainsFunc(p.files.Unreadable, func(reason *finding.Reason) bool { return flag.Covers(reason.At.File) })
		}
		if !namesAny() {
			flag.Base = p.Top // In a run over many repositories, the working directory is in none.
		}
		if !namesAny() {
			p.note("", "--undeployed %q names no folder with configuration%s", text, suggest.DidYouMean(text, p.folderNames()))
		}
		p.undeployed = append(p.undeployed, flag)
	}
	for _, root := range p.Roots {
		switch root.Undeployed = p.isUndeployed(root.Dir); {
		case root.Undeployed && root.Err != nil:
			reason := reasonOf(root.Err)
			p.note(cmp.Or(reason.At.File, root.Dir), "the undeployed root %s does not load, and is left out: %s", p.name(root.Dir), reason.Cause)
		case !root.Undeployed && slices.ContainsFunc(p.undeployed, func(u paths.Pattern) bool { return u.Covers(root.Dir) }):
			p.note(root.Dir, "this root is declared undeployed, but it has state, so it is treated as deployed")
		}
	}
}

// folderNames lists the folders with configuration, and those above them, as a flag would name them.
func (p *Project) folderNames() (names []string) {
	for _, folder := range p.files.Folders {
		for dir := folder.Dir; dir != p.Top && paths.Within(p.Top, dir); dir = filepath.Dir(dir) {
			names = append(names, p.name(dir), paths.Relative(p.cwd, dir))
		}
	}
	return names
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
		return &finding.Reason{Code: finding.CodeEnvironment, Cause: fmt.Sprintf("the environment %q %s", d.Name, problem), Remedy: remedy, At: d.at}
	}
	fromFile := d.at.File != ""
	if d.Root == "" && fromFile && p.files.ByDir[d.near] != nil {
		d.Root = d.near
	}
	root := p.root(d.Root)
	switch {
	case d.Name == "":
		return fail("give it one", "has no name")
	case d.Workspace != "" && !engine.IsWorkspaceName(d.Workspace):
		return fail("use the name that `tofu workspace list` shows", "has a workspace name that is not valid")
	case d.Root == "":
		// The meaning of a settings file may not depend on which folder is being migrated.
		if root = p.soleRoot(d.near); root == nil || fromFile {
			return fail("add its root", "does not say which root it belongs to")
		}
	case root == nil && p.files.ByDir[d.Root] == nil:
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
		if !engine.IsWorkspaceName(workspace) {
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
	workspace := p.selectedWorkspace(root.Dir)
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
	var known []string
	for _, root := range p.addressed() {
		if root.Tree != nil {
			known = append(known, slices.Sorted(maps.Keys(root.Tree.Module.Variables))...)
		}
		if root.Tree == nil || root.Tree.Module.Variables[v.Name] != nil {
			root.given, declared = append(root.given, v), true
		}
	}
	if !declared {
		return usage("check its spelling", "--var sets %q, but no root declares a variable of that name%s", v.Name, suggest.DidYouMean(v.Name, known))
	}
	return nil
}

// assignVarFile looks in the working directory, and then in each root, as after -chdir.
func (p *Project) assignVarFile(name string) error {
	shared, used := paths.Resolve(p.cwd, name), false
	owner := p.files.Owner(shared)
	if owner != nil && !slices.Contains(p.addressed(), p.root(owner.Dir)) {
		owner = nil
	}
	for _, root := range p.addressed() {
		file := shared
		switch {
		case !paths.Exists(shared):
			if file = filepath.Join(root.Dir, name); !paths.Exists(file) {
				continue
			}
			if err := p.confine(file); err != nil {
				return err
			}
		case owner != nil && !paths.Within(owner.Dir, root.Dir):
			continue // It lies in another root.
		}
		root.given, used = append(root.given, Variable{File: paths.Resolve("", file)}), true
	}
	if !used {
		return &finding.Reason{Code: finding.CodeVarFile, Cause: "this var file does not exist", Remedy: "check the path given to --var-file", At: at(shared)}
	}
	return nil
}
