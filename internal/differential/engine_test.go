package differential

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
)

// tofu runs the engine in the batch's root.
func (b *batch) tofu(args ...string) (string, error) {
	cmd := exec.CommandContext(b.t.Context(), b.engine, append(args[:1:1], append([]string{"-no-color"}, args[1:]...)...)...)
	var stderr strings.Builder
	// Collecting less often saves a third of the engine's time.
	cmd.Dir, cmd.Env, cmd.Stderr = b.dir, enginetest.Environ("GOGC=400"), &stderr
	output, err := cmd.Output()
	if err != nil {
		return string(output), fmt.Errorf("%s: %w\n%.1500s", strings.Join(args, " "), err, stderr.String())
	}
	return string(output), nil
}

func (b *batch) plan(args ...string) (*tfjson.Plan, error) {
	if _, err := b.tofu(append([]string{"plan", "-refresh=false", "-lock=false", "-out=" + b.planFile}, args...)...); err != nil {
		return nil, err
	}
	shown, err := b.tofu("show", "-json", b.planFile)
	if err != nil {
		return nil, err
	}
	plan := &tfjson.Plan{}
	return plan, json.Unmarshal([]byte(shown), plan)
}

func (b *batch) planFromNothing() (*tfjson.Plan, error) {
	return b.plan("-state=" + b.planFile + ".absent")
}

// action is what a plan does to one object.
type action struct {
	// block is the object's address without keys.
	block, verb string
}

var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

// planActions reads a plan from the engine's log, which saves a second process and tells the errors apart.
func (b *batch) planActions() (actions []action, errs []string, err error) {
	log, failure := b.tofu("plan", "-refresh=false", "-lock=false", "-json")
	for line := range strings.Lines(log) {
		var entry struct {
			Type   string
			Change struct {
				Resource struct{ Addr string }
				Action   string
			}
			Diagnostic struct {
				tfjson.Diagnostic
				Address string
			}
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			return nil, nil, errors.Join(err, failure)
		}
		if entry.Type == "planned_change" {
			actions = append(actions, action{instanceKey.ReplaceAllString(entry.Change.Resource.Addr, ""), entry.Change.Action})
		}
		if d := entry.Diagnostic; d.Severity == tfjson.DiagnosticSeverityError {
			errs = append(errs, encode(d.Summary, d.Detail, d.Address, d.Range))
		}
	}
	if len(errs) == 0 && failure != nil {
		return nil, nil, failure
	}
	return actions, errs, nil
}

// changes is the part of a plan that concerns one scenario.
func (s *scenario) changes(plan *tfjson.Plan) (own []*tfjson.ResourceChange) {
	for _, change := range plan.ResourceChanges {
		if s.owns(change.Address) {
			own = append(own, change)
		}
	}
	return own
}

// isOf reports whether a change belongs to a member, which is a resource or a module call.
func isOf(change *tfjson.ResourceChange, member string) bool {
	return change.Type+"."+change.Name == member || strings.Contains(change.ModuleAddress, member+"[")
}

func describe(change *tfjson.ResourceChange) string {
	return fmt.Sprintf("%v %s (was %q): %s becomes %s", change.Change.Actions, change.Address, change.PreviousAddress, encode(change.Change.Before), encode(change.Change.After))
}

// encode spells values that came from JSON, with their keys in order.
func encode(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// identityOf is the item that an object of the lead stands for.
func identityOf(object any) string {
	attributes, _ := object.(map[string]any)
	if triggers, ok := attributes["triggers_replace"].(map[string]any); ok {
		return encode(triggers["item"])
	}
	return encode(attributes["triggers_replace"])
}
