package verify

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/state"
)

const remoteState = "terraform_remote_state"

// computed stands for a setting that only a plan knows. Of such a backend, the engine package expects the worst.
const computed = "computed"

// checkRemoteStates refuses a plan in which a terraform_remote_state data source could create or lock a state.
func (t *trial) checkRemoteStates() error {
	world := eval.New(t.root.Tree, eval.Options{Variables: t.env.Variables, Workspace: t.env.Workspace})
	for tree := range t.root.Tree.All() {
		for _, block := range tree.Module.Ordered {
			if block.Addr.Mode != addr.Data || block.Addr.Type != remoteState {
				continue
			}
			for _, env := range evaluations(world, tree, block) {
				if err := t.checkRemoteState(tree, block, env); err != nil {
					return err
				}
			}
		}
		if err := t.checkTexts(tree, checksIn(tree.Module)); err != nil {
			return err
		}
	}
	return t.checkTexts(t.root.Tree, t.root.Generated())
}

// checksIn lists the texts of a module's check blocks, which have data sources of their own.
func checksIn(m *config.Module) (texts []string) {
	for _, file := range m.Files {
		for _, block := range file.Body.Blocks {
			if block.Type == "check" {
				texts = append(texts, string(block.Range().SliceBytes(file.Text)))
			}
		}
	}
	return texts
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

func (t *trial) checkRemoteState(tree *config.Tree, block *config.Block, env eval.Env) error {
	setting := func(name, byDefault string) string {
		if block.Body.Attributes[name] == nil {
			return byDefault
		}
		if text, ok := env.Argument(block.Body, name).Text(); ok {
			return text
		}
		return computed
	}
	// An apply has opened the state if it has read the data source with the same settings, as far as those are known.
	isRead := slices.ContainsFunc(t.objectsOf(tree, block.Addr), func(o *state.Object) bool {
		return !slices.ContainsFunc([]string{"backend", "workspace", "config"}, func(name string) bool {
			if block.Body.Attributes[name] == nil {
				return false
			}
			stored, _ := o.Attribute(name)
			return differ(env.Argument(block.Body, name), eval.FromCty(stored))
		})
	})
	other := engine.OtherState{Name: block.Addr.String(), Backend: setting("backend", computed), Exists: func(string) bool { return isRead }}
	return other.MayRead(setting("workspace", engine.DefaultWorkspace), block.At())
}

// differ compares the texts that are known in a setting, but for credentials, which change while the state stays.
func differ(given, stored *eval.Value) bool {
	if text, known := given.Text(); known {
		was, _ := stored.Text()
		return text != was
	}
	return slices.ContainsFunc(given.Keys(), func(name string) bool {
		part, _ := given.Field(name)
		was, has := stored.Field(name)
		return !credential.MatchString(name) && part.Known() && (!has || differ(part, was))
	})
}

var credential = regexp.MustCompile(`token|secret|password|credential|access_key|profile|role`)

func (t *trial) objectsOf(tree *config.Tree, block addr.Block) (objects []*state.Object) {
	for _, r := range t.env.State.Resources {
		if r.Block == block && t.root.Tree.Descend(r.Module) == tree {
			objects = append(objects, r.Objects...)
		}
	}
	return objects
}

var generatedRemoteState = regexp.MustCompile(`(?s)data\s+"` + remoteState + `"\s+"([^"]+)"(?:.*?\bbackend\s*=\s*"(\w+)")?`)

// checkTexts does the same for data sources that the evaluator does not see.
func (t *trial) checkTexts(tree *config.Tree, texts []string) error {
	for _, contents := range texts {
		for _, match := range generatedRemoteState.FindAllStringSubmatch(contents, -1) {
			block := addr.Block{Mode: addr.Data, Type: remoteState, Name: match[1]}
			other := engine.OtherState{Name: block.String(), Backend: cmp.Or(match[2], computed), Exists: func(string) bool { return len(t.objectsOf(tree, block)) > 0 }}
			workspace := engine.DefaultWorkspace
			if setsWorkspace.MatchString(contents) {
				workspace = computed
			}
			if err := other.MayRead(workspace, finding.Location{File: t.root.Dir}); err != nil {
				return err
			}
		}
	}
	return nil
}

var setsWorkspace = regexp.MustCompile(`\bworkspace\s*=`)
