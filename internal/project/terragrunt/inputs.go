package terragrunt

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
)

var templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")

func (u *Unit) rendered() *engine.Unit {
	if u.Rendered == nil {
		return &engine.Unit{}
	}
	return u.Rendered
}

// jsonText is a JSON string's content, and "" for anything else.
func jsonText(raw json.RawMessage) (text string) {
	_ = json.Unmarshal(raw, &text)
	return text
}

// Inputs gives them as terragrunt does, as the text of TF_VAR_ variables. One that may come from a mock is unknown.
func (u *Unit) Inputs() []variables.Source {
	var inputs []variables.Source
	mocked := u.MockedInputs()
	for name, raw := range u.rendered().Inputs {
		input := variables.Source{Variable: variables.Variable{Name: name}}
		switch text := string(raw); {
		case mocked[name] != "":
			input.Given = cty.DynamicVal
		case text == "null":
			continue
		case strings.HasPrefix(text, `"`):
			input.Value = jsonText(raw)
		default:
			input.Value = templateEscaper.Replace(text)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// planArguments lists the extra_arguments blocks that apply to a plan, in the order in which they are written.
// A block that replaces an included one takes its turn.
func (u *Unit) planArguments() (blocks []engine.ExtraArguments, ordered bool) {
	var written []string
	for _, body := range u.bodies {
		for _, terraform := range body.Blocks {
			for _, block := range terraform.Body.Blocks {
				if terraform.Type == "terraform" && block.Type == "extra_arguments" {
					written = append(written, block.Labels...)
				}
			}
		}
	}
	all := u.rendered().Terraform.ExtraArguments
	names := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(written, a) - slices.Index(written, b) })
	ordered = true
	for _, name := range names {
		block := all[name]
		sets := len(block.RequiredVarFiles)+len(block.OptionalVarFiles)+len(variables.ParseArguments(u.Dir, block.Arguments))+len(block.EnvVars) > 0 || engine.StateFlag(block.Arguments) != ""
		if sets && block.AppliesToPlan() {
			blocks, ordered = append(blocks, block), ordered && slices.Contains(written, name)
		}
	}
	return blocks, ordered || len(blocks) < 2
}

// PlanEnviron lists the env_vars of a plan, in which a later one wins. It leaves out those that tfmod sets itself.
func (u *Unit) PlanEnviron() (environ []string) {
	blocks, _ := u.planArguments()
	for _, block := range blocks {
		for name, value := range block.EnvVars {
			if name != "PATH" && name != "TF_WORKSPACE" {
				environ = append(environ, name+"="+value)
			}
		}
	}
	return environ
}

// ForcedWorkspace is the TF_WORKSPACE among them, once the unit is rendered. The unit may be nil.
func (u *Unit) ForcedWorkspace() (name string) {
	if u == nil {
		return ""
	}
	blocks, _ := u.planArguments()
	for _, block := range blocks {
		name = cmp.Or(block.EnvVars["TF_WORKSPACE"], name)
	}
	return name
}

// Environment lists the TF_VAR_ variables of extra_arguments, which replace those of the process.
func (u *Unit) Environment() []variables.Variable {
	return variables.FromEnvironment(u.PlanEnviron())
}

// Arguments lists the -var and -var-file arguments that terragrunt adds to a plan.
func (u *Unit) Arguments() ([]variables.Variable, error) {
	blocks, ordered := u.planArguments()
	if !ordered {
		return nil, &finding.Reason{
			Code: finding.CodeTerragrunt, Cause: "several extra_arguments blocks set variables, and their order cannot be read from the unit's files",
			Remedy: "merge them into one block", At: finding.Location{File: u.File},
		}
	}
	var arguments []variables.Variable
	for _, block := range blocks {
		arguments = append(arguments, variables.ParseArguments(u.Dir, block.Arguments)...)
		for _, file := range block.RequiredVarFiles {
			arguments = append(arguments, variables.Variable{File: paths.Resolve(u.Dir, file)})
		}
		for _, file := range block.OptionalVarFiles {
			if file = paths.Resolve(u.Dir, file); paths.Exists(file) {
				arguments = append(arguments, variables.Variable{File: file})
			}
		}
	}
	// A relative path starts where the unit's files have been laid over those of its source.
	for i, v := range arguments {
		if v.File != "" && paths.Within(u.Dir, v.File) && !paths.Exists(v.File) {
			arguments[i].File = filepath.Join(u.Source, paths.Relative(u.Dir, v.File))
		}
	}
	return arguments, nil
}
