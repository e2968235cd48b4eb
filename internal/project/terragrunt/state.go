package terragrunt

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/syntax"
)

const cacheDir = ".terragrunt-cache"

// UnknownBackend stands for a type that is an expression, and of which the engine expects the worst.
const UnknownBackend = "unknown"

var backendBlock = regexp.MustCompile(`\bbackend\s+\\?"(\w*)|\b(cloud)\s*\{`)

// backendIn is the type of the backend block in a generated file, or "".
func backendIn(text string) string {
	if match := backendBlock.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1], match[2], UnknownBackend)
	}
	return ""
}

// readBackend finds what even `terragrunt render` may open, which must be known before it runs.
func (f *file) readBackend() {
	for _, part := range f.merged() {
		f.unit.bodies = append(f.unit.bodies, part.body)
		for _, block := range part.blocks("generate") {
			if contents := block.Body.Attributes["contents"]; contents != nil {
				text, known := part.text(contents.Expr) // The type usually stands before the first unknown part.
				if f.unit.Backend = cmp.Or(backendIn(text), f.unit.Backend); f.unit.Backend == "" && !known && part.mayHoldBackend(block) {
					f.unit.Backend = UnknownBackend
				}
			}
		}
		if backend := part.attribute("remote_state", "backend"); backend != nil {
			if f.unit.Backend, _ = part.text(backend); f.unit.Backend == "" {
				f.unit.Backend = UnknownBackend
			}
		}
		if part.body.Attributes["remote_state"] != nil || part.body.Attributes["generate"] != nil && f.unit.Backend == "" {
			f.unit.Backend = UnknownBackend
		}
		f.unit.SetsWorkspace = f.unit.SetsWorkspace || part.setsWorkspace()
		part.readDependencies(f.unit.Dir)
	}
}

var backendName = regexp.MustCompile(`(?i)backend|state`)

// mayHoldBackend goes by the names of a generate block whose contents cannot be read.
func (f *file) mayHoldBackend(generate *hclsyntax.Block) bool {
	names := strings.Join(generate.Labels, " ")
	if path := generate.Body.Attributes["path"]; path != nil {
		text, _ := f.text(path.Expr)
		names += text
	}
	return backendName.MatchString(names)
}

func (f *file) setsWorkspace() bool {
	return slices.ContainsFunc(f.blocks("terraform"), func(block *hclsyntax.Block) bool {
		return slices.ContainsFunc(syntax.Arguments(block.Body), func(argument syntax.Argument) bool {
			return argument.Name == "env_vars" && strings.Contains(syntax.Canonical(argument.Expr), "TF_WORKSPACE")
		})
	})
}

// readDependencies also follows read_terragrunt_config, which resolves those of the file that it reads.
func (f *file) readDependencies(from string) {
	for _, block := range f.blocks("dependency") {
		if isSet(block, "skip_outputs", cty.True) || isSet(block, "enabled", cty.False) {
			continue
		}
		dir := ""
		if path := block.Body.Attributes["config_path"]; path != nil {
			if text, known := f.text(path.Expr); known {
				dir = paths.Resolve(from, text)
			}
		}
		f.unit.Dependencies = append(f.unit.Dependencies, dir)
	}
	for _, argument := range syntax.Arguments(f.body) {
		syntax.Inspect(argument.Expr, func(e syntax.Expr) bool {
			if args, ok := syntax.Call(e, "read_terragrunt_config", -1); ok && len(args) > 0 {
				if other := f.openOther(f.text(args[0])); other != nil {
					other.readDependencies(filepath.Dir(other.path))
				}
			}
			return true
		})
	}
}

func isSet(block *hclsyntax.Block, name string, to cty.Value) bool {
	attribute := block.Body.Attributes[name]
	if attribute == nil {
		return false
	}
	v, ok := syntax.Literal(attribute.Expr)
	return ok && v.RawEquals(to)
}

// BackendType is the one that terragrunt configures, or "" if it leaves that to the source.
func (u *Unit) BackendType() string {
	if u.Rendered == nil {
		return u.Backend
	}
	if remote := u.Rendered.RemoteState; remote != nil {
		return remote.Backend
	}
	for _, name := range slices.Sorted(maps.Keys(u.Rendered.Generate)) {
		if backend := backendIn(u.Rendered.Generate[name].Contents); backend != "" {
			return backend
		}
	}
	return ""
}

// Configures reports whether the rendered unit still names the state that an init has recorded.
func (u *Unit) Configures(recorded engine.Pointer) bool {
	if u.Rendered == nil {
		return false
	}
	var text string
	if remote := u.Rendered.RemoteState; remote != nil {
		for _, value := range remote.Config {
			text += strconv.Quote(jsonText(value))
		}
	}
	for _, generated := range u.Rendered.Generate {
		if backendIn(generated.Contents) != "" {
			text += generated.Contents
		}
	}
	for _, block := range u.Rendered.Terraform.ExtraArguments {
		if strings.Contains(strings.Join(block.Arguments, " "), "-backend-config") {
			for _, argument := range block.Arguments {
				text += strconv.Quote(argument[strings.LastIndex(argument, "=")+1:])
			}
		}
	}
	// With no text, the source configures the backend, for all its units alike.
	return text == "" || !slices.ContainsFunc(stateSettings, func(name string) bool {
		value := jsonText(recorded.Config[name])
		return value != "" && !strings.Contains(text, strconv.Quote(value))
	})
}

// stateSettings say which state it is.
var stateSettings = []string{"bucket", "prefix", "key", "workspace_key_prefix", "storage_account_name", "container_name", "secret_suffix", "namespace", "schema_name"}

// LocalStates finds, by workspace, the state that a terragrunt with a private cache would miss:
// in the unit's folder or in its own cache. It fails if the unit configures another backend.
func (u *Unit) LocalStates(sourceHasBackend bool) (map[string]string, bool) {
	path := engine.StateFile
	switch remote := u.rendered().RemoteState; {
	case remote != nil && remote.Backend == "local":
		path = cmp.Or(jsonText(remote.Config["path"]), path)
	case u.BackendType() != "" || sourceHasBackend:
		return nil, false
	}
	in := func(dir string) map[string]string {
		return engine.WorkspaceFiles(paths.Resolve(dir, path), filepath.Join(dir, engine.WorkspaceDir))
	}
	newest, written := u.Dir, time.Time{}
	for _, dir := range u.workingDirs() {
		for _, file := range in(dir) {
			if info, err := os.Stat(file); err == nil && info.ModTime().After(written) {
				newest, written = dir, info.ModTime()
			}
		}
	}
	return in(newest), true
}

// workingDirs lists the folders of the unit's own cache in which an engine has run.
func (u *Unit) workingDirs() []string {
	sub := paths.Relative(u.Copied, u.Source)
	if u.Remote != "" {
		sub = config.ParsePackage(cmp.Or(u.rendered().Terraform.Source, u.Remote)).Subdir
	}
	copies, _ := fs.Glob(os.DirFS(filepath.Join(u.Dir, cacheDir)), "*/*") // The pattern is valid.
	for i, name := range copies {
		copies[i] = filepath.Join(u.Dir, cacheDir, name, sub)
	}
	return copies
}

// InitialisedDir is a folder in which the user's terragrunt has opened the unit's backend, or "".
func (u *Unit) InitialisedDir() string {
	// Terragrunt names its cache for the unit's path, so one that was copied along with another unit shows nothing.
	hash := sha1.Sum([]byte(filepath.ToSlash(u.Dir)))
	own := filepath.Join(u.Dir, cacheDir, base64.RawURLEncoding.EncodeToString(hash[:]))
	for _, dir := range append(u.workingDirs(), u.Dir) {
		if (dir == u.Dir || paths.Within(own, dir)) && engine.ReadPointer(filepath.Join(dir, ".terraform")).Type != "" {
			return dir
		}
	}
	return ""
}

// LendState copies the state in the unit's own cache into a private one, where the units that depend on it find its outputs.
func (u *Unit) LendState(downloadDir string, read func(path string) ([]byte, error)) error {
	if u.Source == "" { // A download may refuse a folder that is not empty.
		return nil
	}
	for _, dir := range u.workingDirs() {
		src, err := read(filepath.Join(dir, engine.StateFile))
		if err != nil {
			continue // The unit that depends on it will say that it has no outputs.
		}
		target := filepath.Join(downloadDir, paths.Relative(filepath.Join(u.Dir, cacheDir), dir))
		if err := errors.Join(os.MkdirAll(target, 0o700), os.WriteFile(filepath.Join(target, engine.StateFile), src, 0o600)); err != nil {
			return engine.FileError(downloadDir, err)
		}
	}
	return nil
}
