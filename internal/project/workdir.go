package project

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/backend"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
	"github.com/tfmod/tfmod/internal/secret"
)

// Workdir is the engine as it would run for this environment in the user's tree.
func (e *Environment) Workdir() (engine.Workdir, error) {
	r := e.root
	w, err := r.workdir()
	if err != nil {
		return w, err
	}
	// The plan gets what tfmod has gone by, also what a unit gives only to apply.
	var extra []Variable
	if e.unit != nil {
		extra, _ = e.unit.Arguments() // Resolving the variables has given that error.
		w.PlanEnviron, w.RemoteState = e.unit.PlanEnviron(), e.unit.BackendSettings()
	}
	arguments := slices.Concat(variables.FromCLIArgs(r.Dir, e.getenv), extra, e.arguments)
	// Where variables configure the backend, another environment may have another.
	early := r.Tree.Module.HasEarlyVariables()
	for _, d := range r.deployedDeclarations() {
		if d.Name != "" && d.State == "" && len(d.BackendConfig) == 0 && (d.Workspace != "" || d.Name == engine.DefaultWorkspace) && (!early || d.Name == e.Name) {
			w.Deployed = append(w.Deployed, cmp.Or(d.Workspace, d.Name))
		}
	}
	early = early || r.Tree.Module.HasConstVariable() || strings.Contains(e.getenv("TF_ENCRYPTION"), "var.")
	for tree := range r.Tree.All() {
		early = early || tree.Module.HasComputedSource()
	}
	if e.deployed {
		w.Deployed = append(w.Deployed, e.Workspace)
	}
	for _, v := range arguments {
		if v.File != "" {
			w.Variables = append(w.Variables, "-var-file="+v.File)
		} else {
			w.Variables = append(w.Variables, "-var="+v.Name+"="+v.Value)
		}
	}
	w.Deployed = slices.DeleteFunc(w.Deployed, r.isAbsent)
	w.Workspace, w.EarlyVariables, w.Secrets = e.Workspace, early, e.secrets()
	return w, nil
}

func (r *Root) workdir() (w engine.Workdir, err error) {
	if r.unit != nil {
		w, err = r.project.unitWorkdir(r.unit, r.cache)
	} else if w, err = r.project.workdir(r.Dir, false); err == nil {
		w.InClone = r.project.options.Confined
		w.SettingsInFiles = r.settingsInFiles()
		w.Binary, err = engine.Find(r.engineNames()...)
	}
	return w, err
}

func (p *Project) workdir(dir string, inUnit bool) (w engine.Workdir, err error) {
	w = engine.Workdir{Dir: dir, DataDir: p.dataDir(dir), Environ: p.options.environ(), Timeout: p.options.Timeout, AmongOthers: true}
	// Among several roots, the flag does not tell which have the workspace.
	if addressed := p.addressed(); dir == p.Dir || len(addressed) == 1 && addressed[0].Dir == dir {
		w.Deployed, w.AmongOthers = slices.Clone(p.options.Workspaces), p.options.Confined
	}
	if !p.options.allowsEngine() {
		return w, &finding.Reason{Code: finding.CodeNoEngine, Cause: "this needs tofu, terraform or terragrunt, and tfmod may not run an engine here", Remedy: "allow one with --engine", At: at(dir)}
	}
	if inUnit {
		w.Units = p.units()
		if w.Terragrunt, err = engine.Find("terragrunt"); err == nil && p.options.Engine != "" {
			w.Binary, err = engine.Find(p.options.Engine)
		}
	}
	return w, err
}

// OpenState opens the text from which State was read.
func (e *Environment) OpenState() (io.ReadCloser, error) {
	if e.origin.text != nil {
		return io.NopCloser(bytes.NewReader(e.origin.text)), nil
	}
	if info, err := os.Stat(e.origin.file); err == nil && !info.Mode().IsRegular() {
		return nil, &finding.Reason{Code: finding.CodeUnreadable, Cause: "a pipe cannot be read a second time", Remedy: "pass the state as a file, or on standard input", At: at(e.origin.file)}
	}
	file, err := os.Open(e.origin.file)
	if err != nil {
		return nil, paths.Unreadable(e.origin.file, err)
	}
	return file, nil
}

// secrets lists the values that an engine's error must not pass on.
func (e *Environment) secrets() []string {
	var secrets []string
	for name, value := range e.Variables {
		whole := e.root.Tree.Module.Variables[name].Sensitive || secret.Named(name)
		for path, part := range cty.DeepValues(value) {
			if part.Type() == cty.String && part.IsKnown() && !part.IsNull() && (whole || namesSecret(path)) {
				secrets = append(secrets, part.AsString())
			}
		}
	}
	given, _ := backend.ReadSettings(e.root.project.varFiles.Read, e.BackendConfig...) // The engine cannot read the rest either.
	if e.unit != nil {
		secrets = append(secrets, backend.Settings(e.unit.BackendSettings()).Secrets()...)
	}
	return slices.Concat(secrets, given.Secrets(), backend.Recorded(e.root.pointer()).Secrets(), backend.WrittenSecrets(e.root.Tree.Module))
}

func namesSecret(path cty.Path) bool {
	for _, step := range path {
		if field, ok := step.(cty.GetAttrStep); ok && secret.Named(field.Name) {
			return true
		}
	}
	return false
}
