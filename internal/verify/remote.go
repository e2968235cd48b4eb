package verify

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/state"
)

const remoteState = "terraform_remote_state"

// computed stands for a setting that only a plan knows. Of such a backend, the engine package expects the worst.
const computed = "computed"

// checkRemoteStates refuses a plan in which a terraform_remote_state data source could create or lock a state.
// It reads the very files that the plan will load, with what is generated and downloaded.
func (t *trial) checkRemoteStates(ctx context.Context) error {
	dir, err := t.planDir(ctx)
	if err != nil {
		return err
	}
	root, err := new(config.Loader).Tree(dir, filepath.Join(dir, ".terraform"))
	if err != nil {
		return err
	}
	mentioned, enginesDiffer := false, false
	for tree := range root.All() {
		for _, block := range tree.Module.Ordered {
			if block.Addr.Mode == addr.Module && tree.Child(block.Addr) == nil {
				return t.unchecked(block.Addr.String() + " could not be read")
			}
		}
		for _, file := range tree.Module.Files {
			// Terraform alone follows the calls in a shadowed file.
			mentioned = mentioned || !file.Test && (bytes.Contains(file.Src, []byte(remoteState)) || file.Shadowed && callsModule(file))
			enginesDiffer = enginesDiffer || !file.Test && file.IsTofu()
		}
	}
	switch {
	case !mentioned:
		return nil
	case enginesDiffer && t.workdir.Name() != "tofu":
		return t.unchecked("Terraform would not read the .tofu files that tfmod has read")
	}
	variables, err := t.planVariables(ctx, root.Module)
	if err != nil {
		return err
	}
	world := eval.New(root, eval.Options{Variables: variables, Workspace: t.env.Workspace, Context: ctx})
	for tree := range root.All() {
		for _, address := range slices.SortedFunc(maps.Keys(tree.Module.Blocks), addr.Block.Compare) {
			if address.Mode != addr.Data || address.Type != remoteState {
				continue
			}
			block := tree.Module.Blocks[address]
			for _, env := range evaluations(world, tree, block) {
				if err := checkRemoteState(block, env, t.objectsOf(root, tree, address), t.inUserTree(dir, block.At())); err != nil {
					return err
				}
			}
		}
	}
	if err := world.Err(); err != nil {
		return err
	}
	return nil
}

func callsModule(file *config.File) bool {
	return slices.ContainsFunc(file.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "module" })
}

func (t *trial) unchecked(why string) error {
	return &finding.Reason{
		Code: finding.CodeWouldWrite, Cause: fmt.Sprintf("no plan was made: tfmod cannot rule out a %s that would create a state, since %s", remoteState, why),
		Remedy: "leave out --verify, and plan the rewrite yourself", At: finding.Location{File: t.root.Dir},
	}
}

// planDir is the folder in which the engine plans, with its modules installed.
func (t *trial) planDir(ctx context.Context) (string, error) {
	if !t.root.Terragrunt {
		return t.workdir.Dir, nil
	}
	dir, err := t.workdir.Download(ctx)
	if err == nil {
		err = t.workdir.Get(ctx)
	}
	return dir, err
}

// planVariables takes as unknown what terragrunt gives otherwise in the copy, or to a variable that it generates.
func (t *trial) planVariables(ctx context.Context, module *config.Module) (map[string]cty.Value, error) {
	variables := map[string]cty.Value{}
	maps.Copy(variables, t.env.Variables)
	if !t.root.Terragrunt {
		return variables, nil
	}
	rendered, err := t.workdir.Render(ctx)
	if err != nil {
		return nil, err
	}
	unlike := t.root.InputsUnlike(rendered)
	for name := range module.Variables {
		if slices.Contains(unlike, name) || t.root.Tree.Module.Variables[name] == nil {
			variables[name] = cty.DynamicVal
		}
	}
	return variables, nil
}

// inUserTree names the original of a file that the plan loads, or else the root.
func (t *trial) inUserTree(dir string, at finding.Location) finding.Location {
	if relative, err := filepath.Rel(dir, at.File); err == nil {
		at.File = filepath.Join(t.root.Tree.Module.Dir, relative)
	}
	if !paths.Exists(at.File) {
		return finding.Location{File: t.root.Dir}
	}
	return at
}

// evaluations has one for each instance of a block, or one for all if they are not known.
func evaluations(world *eval.World, tree *config.Tree, block *config.Block) (envs []eval.Env) {
	scopes, unknown := world.Scopes(tree)
	if unknown != nil {
		scopes = append(scopes, world.Phantom(tree))
	}
	for _, scope := range scopes {
		expansion := scope.Expand(block.Addr)
		if expansion.Unknown != nil {
			envs = append(envs, scope.Env())
		}
		for _, instance := range expansion.Instances {
			envs = append(envs, instance.Env())
		}
	}
	return envs
}

func checkRemoteState(block *config.Block, env eval.Env, objects []*state.Object, at finding.Location) error {
	given := func(name string) *eval.Value {
		if block.Body.Attributes[name] == nil {
			return eval.NullValue()
		}
		return env.Argument(block.Body, name)
	}
	text := func(name, ifNull string) string {
		if text, known := given(name).Text(); known {
			return text
		} else if given(name).Kind() == eval.Null {
			return ifNull
		}
		return computed
	}
	// An apply has opened the state if it has read the data source with the same settings.
	isRead := slices.ContainsFunc(objects, func(o *state.Object) bool {
		stored := func(name string) *eval.Value {
			value, _ := o.Attribute(name)
			return eval.FromCty(value)
		}
		was, _ := stored("workspace").Text()
		return cmp.Or(was, engine.DefaultWorkspace) == text("workspace", engine.DefaultWorkspace) &&
			sameSetting(given("backend"), stored("backend")) && sameSetting(given("config"), stored("config"))
	})
	return engine.MayReadRemoteState(block.Addr.String(), text("backend", computed), text("workspace", engine.DefaultWorkspace), isRead, at)
}

// sameSetting is false for what is unknown. It leaves out credentials, which change while the state stays.
func sameSetting(given, stored *eval.Value) bool {
	names := slices.Concat(given.Keys(), stored.Keys())
	if len(names) == 0 {
		return given.Known() && eval.Same(given, stored)
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		part, isGiven := given.Field(name)
		was, isStored := stored.Field(name)
		return !secret.Named(name) && (!isGiven || !isStored || !sameSetting(part, was))
	})
}

func (t *trial) objectsOf(root, tree *config.Tree, block addr.Block) (objects []*state.Object) {
	for _, r := range t.env.State.Resources {
		if r.Block == block && root.Descend(r.Module) == tree {
			objects = append(objects, r.Objects...)
		}
	}
	return objects
}
