package project

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Workdir is the engine as it would run for this environment in the user's tree.
func (e *Environment) Workdir() (engine.Workdir, error) {
	r := e.root
	w, err := r.project.workdir(r.Dir, r.Terragrunt)
	if err != nil {
		return w, err
	}
	arguments := e.arguments
	if !r.Terragrunt {
		if w.Binary, err = engine.Find(r.engineNames()...); err != nil {
			return w, err
		}
		arguments = append(r.implicitArguments(), arguments...)
	}
	for _, v := range arguments {
		if v.File != "" {
			w.Variables = append(w.Variables, "-var-file="+v.File)
		} else {
			w.Variables = append(w.Variables, "-var="+v.Name+"="+v.Value)
		}
	}
	w.Workspace, w.EarlyVariables, w.Secrets = e.Workspace, r.hasEarlyVariables(), e.secrets()
	return w, nil
}

func (p *Project) workdir(dir string, terragrunt bool) (w engine.Workdir, err error) {
	w = engine.Workdir{Dir: dir, DataDir: p.dataDir(dir), Environ: p.options.environ(), Timeout: p.options.Timeout}
	if !p.options.allowsEngine() {
		return w, &finding.Reason{Code: engine.CodeMissing, Cause: "this needs tofu, terraform or terragrunt, and tfmod may not run an engine here", Remedy: "allow one with --engine", At: at(dir)}
	}
	if terragrunt {
		if w.Terragrunt, err = engine.Find("terragrunt"); err == nil && p.options.Engine != "" {
			w.Binary, err = engine.Find(p.options.Engine)
		}
	}
	return w, err
}

// OpenState opens the text from which the state was read, or returns nil if it is in a backend.
func (e *Environment) OpenState() (io.ReadCloser, error) {
	switch {
	case e.origin.text != nil:
		return io.NopCloser(bytes.NewReader(e.origin.text)), nil
	case e.origin.file == "":
		return nil, nil
	}
	if info, err := os.Stat(e.origin.file); err == nil && !info.Mode().IsRegular() {
		return nil, &finding.Reason{Code: "unreadable", Cause: "a pipe cannot be read a second time", Remedy: "pass the state as a file, or on standard input", At: at(e.origin.file)}
	}
	file, err := os.Open(e.origin.file)
	if err != nil {
		return nil, unreadable(e.origin.file, err)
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
	add := func(name, value string) {
		if secret.Named(name) || strings.HasSuffix(name, "credentials") || name == "conn_str" {
			secrets = append(secrets, value)
		}
	}
	for name, value := range e.root.pointer().Config {
		add(name, jsonText(value))
	}
	for _, block := range e.root.settingsBlocks() {
		for _, site := range syntax.Sites(block.Body) {
			text, _ := syntax.String(site.Expr)
			add(site.Name, text)
		}
	}
	for _, item := range e.BackendConfig {
		if name, value, ok := strings.Cut(item, "="); ok {
			add(name, value)
			continue
		}
		for name, value := range e.root.project.backendSettings(item) {
			add(name, value)
		}
	}
	return secrets
}

func namesSecret(path cty.Path) bool {
	for _, step := range path {
		if field, ok := step.(cty.GetAttrStep); ok && secret.Named(field.Name) {
			return true
		}
	}
	return false
}
