package engine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
)

// A terraform_remote_state data source opens a state as init does, whatever -lock says, and only the plan knows which.
// So one that could create or lock a state is overridden: it reads a snapshot of the outputs that the last apply got
// with the same settings. The plan itself computes the snapshot's name.

const (
	remoteState  = "terraform_remote_state"
	snapshotDir  = "snapshots"
	snapshotFile = "~tfmod_snapshots_override.tf"
	override     = `data "terraform_remote_state" %s {
  backend   = "local"
  workspace = "default"
  config = {
    path = format("%%s/%%s", %s, sha256(jsonencode([
      %s,
      coalesce(%s, "default"),
      { for name, value in merge({}, %s) : name => value if !can(regex(%s, name)) },
    ])))
  }
}
`
)

// credential matches the settings that change while the state stays.
var credential = regexp.MustCompile(`(token|password|credentials|secret|_key)$`)

// WriteSnapshots stores in Scratch what the data sources in a state have read.
func (w Workdir) WriteSnapshots(s *state.State) error {
	dir := filepath.Join(w.Scratch, snapshotDir)
	for _, resource := range s.Resources {
		for _, object := range resource.Objects {
			if !isRemoteState(resource.Block) {
				break
			}
			name, text, err := snapshotOf(object)
			if err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), text, 0o600)); err != nil {
				return FileError(dir, err)
			}
		}
	}
	return nil
}

func isRemoteState(block addr.Block) bool {
	return block.Mode == addr.Data && block.Type == remoteState
}

func snapshotOf(object *state.Object) (name string, text []byte, err error) {
	stored := func(name string, otherwise cty.Value) cty.Value {
		value, found := object.Attribute(name)
		if !found || value.IsNull() {
			return otherwise
		}
		value, _ = value.UnmarkDeep()
		return value
	}
	settings := stored("config", cty.EmptyObjectVal).AsValueMap()
	maps.DeleteFunc(settings, func(name string, _ cty.Value) bool { return credential.MatchString(name) })
	identity, err := ctyjson.SimpleJSONValue{Value: cty.TupleVal([]cty.Value{
		stored("backend", cty.StringVal("")), stored("workspace", cty.StringVal(DefaultWorkspace)), cty.ObjectVal(settings),
	})}.MarshalJSON()
	outputs := map[string]json.RawMessage{}
	for name, value := range stored("outputs", cty.EmptyObjectVal).AsValueMap() {
		var failure error
		outputs[name], failure = ctyjson.Marshal(value, cty.DynamicPseudoType) // That is a state's form of an output.
		err = cmp.Or(err, failure)
	}
	text, failure := json.Marshal(outputs)
	return fmt.Sprintf("%x", sha256.Sum256(identity)), fmt.Appendf(nil, `{"version": 4, "outputs": %s}`, text), cmp.Or(err, failure)
}

// withSnapshots overrides the data sources in the very files that the plan will load, while it runs.
func (w Workdir) withSnapshots(plan func() ([]byte, error)) ([]byte, error) {
	root, err := new(config.Loader).Tree(w.Dir, w.DataDir)
	if err != nil {
		return nil, err
	}
	var names, files []string
	removeAll := func() { // The rewrite may need others.
		for _, file := range files {
			_ = os.Remove(file)
		}
	}
	defer removeAll()
	for tree := range root.All() {
		blocks, err := w.toOverride(tree)
		if err != nil {
			return nil, err
		} else if len(blocks) == 0 {
			continue
		}
		if dir := tree.Module.Dir; w.Scratch == "" || !paths.Within(w.Scratch, dir) {
			if err := w.copyPackage(dir); err != nil {
				return nil, err
			}
			removeAll()
			return w.withSnapshots(plan)
		}
		var text []byte
		for _, block := range blocks {
			argument := func(name string) string {
				if attribute := block.Body.Attributes[name]; attribute != nil {
					return "(" + tree.Module.Text(attribute.Expr) + "\n)"
				}
				return "null"
			}
			names = append(names, block.Addr.String())
			text = fmt.Appendf(text, override, addr.Quote(block.Addr.Name), addr.Quote(filepath.Join(w.Scratch, snapshotDir)),
				argument("backend"), argument("workspace"), argument("config"), addr.Quote(credential.String()))
		}
		file := filepath.Join(tree.Module.Dir, snapshotFile)
		files = append(files, file)
		if err := os.WriteFile(file, text, 0o600); err != nil {
			return nil, FileError(file, err)
		}
	}
	output, err := plan()
	if err != nil && len(names) > 0 && strings.Contains(err.Error(), "Unable to find remote state") {
		slices.Sort(names)
		return nil, w.noPlan(fmt.Sprintf("no apply has read %s with these settings, and a plan would create its state if that is missing", strings.Join(slices.Compact(names), " or ")))
	}
	return output, err
}

// toOverride lists a module's data sources whose backend or workspace is not plainly harmless.
func (w Workdir) toOverride(tree *config.Tree) (blocks []*config.Block, err error) {
	for _, file := range tree.Module.Files {
		calls := slices.ContainsFunc(file.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "module" })
		if file.Shadowed && w.Name() != "tofu" && (calls || bytes.Contains(file.Src, []byte(remoteState))) {
			return nil, w.noPlan(fmt.Sprintf("Terraform reads %s in place of its twin, and a %s there might create a state", file.Name, remoteState))
		}
	}
	for _, address := range slices.SortedFunc(maps.Keys(tree.Module.Blocks), addr.Block.Compare) {
		switch block := tree.Module.Blocks[address]; {
		case address.Mode == addr.Module && tree.Child(address) == nil:
			return nil, w.noPlan(fmt.Sprintf("%s could not be read, and a %s there might create a state", address, remoteState))
		case !isRemoteState(address) || isHarmless(block):
		case !slices.Contains(tree.Module.Ordered, block):
			return nil, w.noPlan(fmt.Sprintf("%s in a check block might create a state", address))
		default:
			blocks = append(blocks, block)
		}
	}
	return blocks, nil
}

func isHarmless(block *config.Block) bool {
	text := func(name, otherwise string) string {
		if attribute := block.Body.Attributes[name]; attribute != nil {
			otherwise, _ = syntax.String(attribute.Expr)
		}
		return otherwise
	}
	return !InitMayCreate(text("backend", "")) && text("workspace", DefaultWorkspace) == DefaultWorkspace
}

// copyPackage replaces the link to the user's installed package that holds a module by a copy.
func (w Workdir) copyPackage(dir string) error {
	modules := filepath.Join(w.DataDir, "modules")
	entries, _ := os.ReadDir(modules) // Then it is in no package.
	for _, entry := range entries {
		link := filepath.Join(modules, entry.Name())
		if original := paths.Resolve("", link); w.Scratch != "" && paths.Within(w.Scratch, link) && paths.Within(original, dir) {
			if err := errors.Join(os.Remove(link), os.CopyFS(link, os.DirFS(original))); err != nil {
				return FileError(link, err)
			}
			return nil
		}
	}
	return w.noPlan(fmt.Sprintf("a %s in %s might create a state", remoteState, dir))
}

func (w Workdir) noPlan(why string) error {
	return &finding.Reason{Code: finding.CodeWouldWrite, Cause: "no plan was made: " + why, Remedy: "leave out --verify, and plan the rewrite yourself", At: finding.Location{File: w.Dir}}
}
