package project

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/engine"
)

var (
	templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")
	backendBlock    = regexp.MustCompile(`\bbackend\s+"|\bcloud\s*\{`)
)

func (r *Root) renderUnit(ctx context.Context) error {
	if r.unit == nil {
		return nil
	}
	if err := r.project.render(ctx, r.unit); err != nil {
		if r.Undeployed { // Its dependencies have no outputs either.
			r.project.note(r.Dir, "the inputs of this undeployed unit are taken as unknown: %s", reasonOf(err).Cause)
			return nil
		}
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.unit.rendered.Generate)) {
		generated := r.unit.rendered.Generate[name]
		if err := r.checkOverlay(r.unit.files[0], generated.Path, generated.Contents, false); err != nil {
			return err
		}
	}
	return nil
}

func (r *Root) rendered() *engine.Unit {
	if r.unit == nil || r.unit.rendered == nil {
		return &engine.Unit{}
	}
	return r.unit.rendered
}

// unitInputs gives the inputs as terragrunt does, as the text of TF_VAR_ variables.
func (r *Root) unitInputs() []Variable {
	var inputs []Variable
	for name, raw := range r.rendered().Inputs {
		if text := string(raw); strings.HasPrefix(text, `"`) {
			inputs = append(inputs, Variable{Name: name, Value: jsonText(raw)})
		} else if text != "null" {
			inputs = append(inputs, Variable{Name: name, Value: templateEscaper.Replace(text)})
		}
	}
	for _, block := range r.rendered().PlanArguments() {
		for key, value := range block.EnvVars {
			if name, ok := strings.CutPrefix(key, "TF_VAR_"); ok {
				inputs = append(inputs, Variable{Name: name, Value: value})
			}
		}
	}
	return inputs
}

func (r *Root) unitArguments() []Variable {
	var arguments []Variable
	for _, block := range r.rendered().PlanArguments() {
		arguments = append(arguments, parseArguments(r.Dir, block.Arguments)...)
		for _, file := range block.RequiredVarFiles {
			arguments = append(arguments, Variable{File: resolve(r.Dir, file)})
		}
		for _, file := range block.OptionalVarFiles {
			if file = resolve(r.Dir, file); exists(file) {
				arguments = append(arguments, Variable{File: file})
			}
		}
	}
	// A relative path starts where the unit's files have been laid over those of its source.
	for i, v := range arguments {
		if v.File != "" && within(r.Dir, v.File) && !exists(v.File) {
			arguments[i].File = filepath.Join(r.unit.source, relative(r.Dir, v.File))
		}
	}
	return arguments
}

// automaticVarFiles is that of the folder, and in a unit those of the source too, unless the unit has one of the same name.
func (r *Root) automaticVarFiles() []string {
	files := automaticVarFiles(r.Dir)
	if r.unit == nil || r.unit.source == r.Dir {
		return files
	}
	for _, file := range automaticVarFiles(r.unit.source) {
		if !exists(filepath.Join(r.Dir, filepath.Base(file))) {
			files = append(files, file)
		}
	}
	order := func(file string) string {
		if name := filepath.Base(file); strings.Contains(name, ".auto.") {
			return "1" + name
		}
		return "0" + filepath.Base(file)
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(order(a), order(b)) })
	return files
}

// unitStates finds local state that a terragrunt with a private cache would miss: in the unit's folder or in its own cache.
func (r *Root) unitStates() (map[string]string, bool) {
	rendered, path := r.rendered(), defaultStateFile
	generatesBackend := false
	for _, generated := range rendered.Generate {
		generatesBackend = generatesBackend || backendBlock.MatchString(generated.Contents)
	}
	switch remote := rendered.RemoteState; {
	case remote != nil && remote.Backend == "local":
		path = cmp.Or(jsonText(remote.Config["path"]), path)
	case remote != nil || generatesBackend || r.Tree.Module.Backend != nil || r.unit.own != nil && r.unit.own.Backend != nil:
		return nil, false
	}
	dir := r.unitWorkingDir(path)
	return workspaceFiles(resolve(dir, path), filepath.Join(dir, defaultWorkspaceDir)), true
}

// unitWorkingDir is the folder in the cache where the engine last wrote state, or else the unit's own.
func (r *Root) unitWorkingDir(path string) string {
	newest, newestInfo := r.Dir, fs.FileInfo(nil)
	cache := os.DirFS(filepath.Join(r.Dir, ".terragrunt-cache"))
	copies, _ := fs.Glob(cache, "*/*") // The pattern is valid.
	for _, name := range copies {
		dir := filepath.Join(r.Dir, ".terragrunt-cache", name, relative(r.unit.copied, r.unit.source))
		for _, file := range workspaceFiles(resolve(dir, path), filepath.Join(dir, defaultWorkspaceDir)) {
			if info, err := os.Stat(file); err == nil && (newestInfo == nil || info.ModTime().After(newestInfo.ModTime())) {
				newest, newestInfo = dir, info
			}
		}
	}
	return newest
}

// unitOverwrites reports whether a file of this name in the unit would replace one of its source, or be replaced by a generated one.
func (r *Root) unitOverwrites(name string) bool {
	if r.unit == nil {
		return false
	}
	for _, generated := range r.rendered().Generate {
		if filepath.Clean(generated.Path) == name {
			return true
		}
	}
	path := filepath.Join(r.unit.source, name)
	return r.unit.source != r.Dir && (exists(path) || exists(strings.TrimSuffix(path, ".tf")+".tofu"))
}
