package verify

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/finding"
)

// planOf reads changes of the form "ACTION FROM TO BEFORE AFTER": two keys and two names, each "-" for none.
func planOf(changes ...string) *tfjson.Plan {
	plan := &tfjson.Plan{}
	for _, text := range changes {
		words := strings.Fields(text)
		c := &tfjson.ResourceChange{
			Mode: tfjson.ManagedResourceMode, Type: "t", Name: "a", Address: "t.a[" + words[2] + "]",
			Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.Action(words[0])}},
		}
		if words[0] == replace {
			c.Change.Actions = tfjson.Actions{tfjson.ActionDelete, tfjson.ActionCreate}
		}
		if words[1] == "import" {
			c.Change.Importing = &tfjson.Importing{ID: words[3]}
		} else if words[1] != "-" {
			c.PreviousAddress = "t.a[" + words[1] + "]"
		}
		if words[3] != "-" {
			c.Change.Before = map[string]any{"name": words[3]}
		}
		if words[4] != "-" {
			c.Change.After = map[string]any{"name": words[4]}
		}
		plan.ResourceChanges = append(plan.ResourceChanges, c)
	}
	return plan
}

func TestNoObjectFaresWorse(t *testing.T) {
	for _, test := range []struct {
		name              string
		original, rewrite *tfjson.Plan
		caused            []string
	}{
		{
			"an update becomes a delete",
			planOf(`update 0 0 a b`), planOf(`delete 0 0 a -`, `create - "b" - b`), []string{"delete t.a[0]"},
		},
		{
			"a replacement becomes a delete",
			planOf(`replace 0 0 a b`), planOf(`delete 0 0 a -`, `create - "b" - b`), nil,
		},
		{
			"an untouched object is deleted",
			planOf(`no-op 0 0 a a`), planOf(`delete 0 0 a -`, `create - "a" - a`), []string{"delete t.a[0]", `create t.a["a"]`},
		},
		{
			"a removed item's object goes in place of the last",
			planOf(`update 0 0 a b`, `delete 1 1 b -`), planOf(`delete 0 0 a -`, `no-op 1 "b" b b`), nil,
		},
		{
			"a removed item does not excuse a second delete",
			planOf(`update 0 0 a c`, `delete 1 1 b -`), planOf(`delete 0 0 a -`, `delete 1 1 b -`, `create - "c" - c`), []string{"delete t.a[0]"},
		},
		{
			"the replacement of another object does not excuse one",
			planOf(`update 0 0 a b`, `replace 1 1 b c`), planOf(`replace 0 "a" a c`, `no-op 1 "b" b b`), []string{`replace t.a["a"]`},
		},
		{
			"a forgotten object is deleted",
			planOf(`forget 0 0 a -`, `delete 1 1 b -`), planOf(`delete 0 0 a -`, `forget 1 1 b -`), []string{"delete t.a[0]"},
		},
		{
			"an imported object has no address in state",
			planOf(`update import 0 a b`), planOf(`update import "b" a b`), nil,
		},
	} {
		var v finding.Verification
		if compare(&v, test.original, test.rewrite, []string{"t.a[0]", "t.a[1]"}); !sameSet(v.Caused, test.caused) {
			t.Errorf("%s: caused %q, want %q", test.name, v.Caused, test.caused)
		}
	}
}
