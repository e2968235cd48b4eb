package moves_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
)

const named = `
variable "items" {}
resource "t" "a" {
  count = length(var.items)
  name  = var.items[count.index]
}
`

func dependant(name, parent string) string {
	return fmt.Sprintf("resource \"t\" %q {\ncount = length(var.items)\nof = t.%s[count.index].id\n}\n", name, parent)
}

func block(from, to string) string {
	return fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}\n", from, to)
}

// deployed is an environment with the items that were applied, if any, and those that it has now.
type deployed struct{ name, applied, now string }

func itemsOf(names string) map[string]cty.Value {
	var items []cty.Value
	for name := range strings.FieldsSeq(names) {
		items = append(items, cty.StringVal(name))
	}
	return map[string]cty.Value{"items": cty.TupleVal(items)}
}

// setUp applies the file applied.txt, if there is one, in place of the configuration.
func setUp(tb testing.TB, files map[string]string, environments ...deployed) (*project.Root, []moves.Deployment) {
	tb.Helper()
	p, err := project.Open(tb.Context(), project.Options{Dir: matchtest.Write(tb, files), NoState: true})
	if err != nil || p.Roots[0].Err != nil {
		tb.Fatal(err, p.Roots[0].Err)
	}
	root := p.Roots[0]
	applied := root.Tree
	if text := files["applied.txt"]; text != "" {
		applied = matchtest.Load(tb, map[string]string{"main.tf": text})
	}
	var deployments []moves.Deployment
	for _, e := range environments {
		d := moves.Deployment{Environment: &project.Environment{Environment: finding.Environment{Name: e.name}, Variables: itemsOf(e.now)}}
		if e.applied != "" {
			d.Environment.State = matchtest.Parse(tb, matchtest.Apply(tb, applied, itemsOf(e.applied)))
		}
		if strings.HasSuffix(e.name, ".tfvars") {
			d.Unseen = &project.Unseen{What: "the var file " + e.name, Remedy: "declare it"}
		}
		d.Rekeys = matchtest.Rekeys(tb, root.Tree, d.Environment.Variables, "item")
		deployments = append(deployments, d)
	}
	return root, deployments
}

func plan(t *testing.T, o moves.Options, files map[string]string, environments ...deployed) *moves.Outcome {
	t.Helper()
	root, deployments := setUp(t, files, environments...)
	outcome, err := moves.Plan(root, deployments, o)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestPlan(t *testing.T) {
	const single = "variable \"items\" {}\nresource \"t\" \"a\" { name = \"x\" }\n"
	hashed := strings.Replace(named, "var.items[count.index]", "md5(var.items[count.index])", 1)
	for _, c := range []struct {
		about, main, applied string
		environments         []deployed
		options              moves.Options
		want                 string // The moves, or the code of the objection.
		says                 []string
	}{
		{about: "without state", main: named, environments: []deployed{{"", "", "y x"}}, want: `t.a[0]>t.a["y"] t.a[1]>t.a["x"]`},
		{about: "an object without an index", main: named, applied: single, environments: []deployed{{"", "x", "x"}}, want: `t.a>t.a["x"]`},
		{about: "an index from an earlier move", main: named + block("t.a", "t.a[0]"), applied: single, environments: []deployed{{"", "x", "x"}}, want: `t.a[0]>t.a["x"]`},
		{about: "with and without an index", main: named, applied: single, environments: []deployed{{"old", "x", "x"}, {"new", "", "x"}}, want: `t.a>t.a[0] t.a[0]>t.a["x"]`},
		{about: "a pending rename", main: named + block("t.old", "t.a"), applied: strings.Replace(named, `"a"`, `"old"`, 1), environments: []deployed{{"", "x y", "y x"}}, want: `t.a[0]>t.a["x"] t.a[1]>t.a["y"]`},
		{about: "an earlier move from a new key", main: named + block(`t.a["x"]`, "t.a[0]"), environments: []deployed{{"", "x", "x"}}, want: "earlier-move", says: []string{"main.tf:7"}},
		{about: "an earlier move to a new key", main: named + block("t.gone", `t.a["x"]`), environments: []deployed{{"", "x", "x"}}, want: "earlier-move", says: []string{"ambiguous"}},
		{about: "numbers as keys", main: named, environments: []deployed{{"", "1 0", "1 0"}}, want: `t.a[0]>t.a["1"] t.a[1]>t.a["0"]`},
		{about: "new keys that are old ones", main: named, environments: []deployed{{"", "1 0", "1 0"}}, want: "key-in-use", says: []string{"still exists", "--key"},
			applied: "variable \"items\" {}\nresource \"t\" \"a\" {\nfor_each = { for i, v in var.items : i => v }\nname = each.value\n}\n"},
		{about: "no key to recover", main: hashed, environments: []deployed{{"", "x y", "y"}}, want: "unmatched-object", says: []string{"t.a[0]", "--allow-destroy"}},
		{about: "no key to recover, allowed", main: hashed, environments: []deployed{{"", "x y", "y"}}, options: moves.Options{AllowDestroy: true}, want: `t.a[1]>t.a["y"]`},
		{about: "environments that agree", main: named, environments: []deployed{{"dev", "x", "x"}, {"prod", "x y", "x y"}}, want: `t.a[0]>t.a["x"] t.a[1]>t.a["y"]`},
		{about: "one position, two keys", main: named, environments: []deployed{{"dev", "y", "y"}, {"prod", "x", "x"}}, want: "environments-conflict", says: []string{"dev", "prod", "--emit state-mv"}},
		{about: "a move that captures", main: hashed, environments: []deployed{{"dev", "x z", "x"}, {"prod", "x y", "x y"}}, options: moves.Options{AllowDestroy: true}, want: "environments-conflict", says: []string{"capture", "dev"}},
		{about: "an unseen prefix", main: named, environments: []deployed{{"dev", "x y", "x y"}, {"prod.tfvars", "", "x"}}, want: `t.a[0]>t.a["x"] t.a[1]>t.a["y"]`},
		{about: "an unseen other order", main: named, environments: []deployed{{"dev", "x y", "x y"}, {"prod.tfvars", "", "y"}}, want: "unseen-environment", says: []string{"prod.tfvars", "declare it"}},
		{about: "an unseen longer list", main: named, environments: []deployed{{"dev", "x", "x"}, {"prod.tfvars", "", "x y"}}, want: "unseen-environment", says: []string{"t.a[1]"}},
		{about: "an old engine", main: named + `terraform { required_version = "~> 1.0.3" }`, environments: []deployed{{"", "x", "x"}}, want: "required-version", says: []string{"--emit state-mv"}},
		{about: "any engine", main: named + `terraform { required_version = "> 1.2.9, < 1.4" }`, environments: []deployed{{"", "x", "x"}}, want: `t.a[0]>t.a["x"]`},
		{about: "a script without state", main: named, environments: []deployed{{"", "", "x"}}, options: moves.Options{StateMv: true}, want: "no-state"},
	} {
		t.Run(c.about, func(t *testing.T) {
			outcome := plan(t, c.options, map[string]string{"main.tf": c.main, "applied.txt": c.applied}, c.environments...)
			var got []string
			for _, m := range outcome.Moves {
				got = append(got, m.From+">"+m.To)
			}
			for _, reason := range outcome.Objections {
				got = append(got, reason.Code)
				if slices.ContainsFunc(c.says, func(text string) bool { return !strings.Contains(reason.Error(), text) }) {
					t.Errorf("%q lacks one of %q", reason, c.says)
				}
			}
			if strings.Join(got, " ") != c.want || (len(outcome.Changes) > 0) == (len(outcome.Objections) > 0) {
				t.Errorf("got %s and %d changes, want %s", got, len(outcome.Changes), c.want)
			}
		})
	}
}

func TestPlanReportsWhatTheEditDoes(t *testing.T) {
	root, deployments := setUp(t, map[string]string{"main.tf": named}, deployed{"prod", "x y z", "new z y"})
	outcome, err := moves.Plan(root, deployments, moves.Options{})
	if err != nil {
		t.Fatal(err)
	}
	destroys := []finding.Destroy{{Root: root.Dir, Environment: "prod", Address: "t.a[0]", MovedTo: `t.a["x"]`, Successor: `t.a["new"]`}}
	if diff := cmp.Diff(destroys, outcome.Destroys); diff != "" {
		t.Error(diff)
	}
	if got := fmt.Sprint(outcome.Missing); got != "map[prod:[t.a[\"new\"]]]" {
		t.Errorf("missing: %s", got)
	}
	was := outcome.Was("prod", nil, root.Tree.Module.Ordered[0])
	if len(was) != 2 || was[addr.IntKey(1)] != addr.IntKey(2) || was[addr.IntKey(2)] != addr.IntKey(1) {
		t.Errorf("was: %v", was)
	}
}

func TestForgottenObjectsAreNoDestroys(t *testing.T) {
	applied := named + "resource \"t\" \"kept\" {}\nresource \"t\" \"gone\" {}\n"
	main := named + "removed {\nfrom = t.kept\nlifecycle { destroy = false }\n}\n"
	destroys := plan(t, moves.Options{}, map[string]string{"main.tf": main, "applied.txt": applied}, deployed{"", "x", "x"}).Destroys
	if len(destroys) != 1 || destroys[0].Address != "t.gone" {
		t.Errorf("got %v", destroys)
	}
}

func TestMovesFile(t *testing.T) {
	const (
		begin = "# tfmod:moves begin\n# Keep these until every environment has applied them.\n# To revert after an apply, run `tfmod moved --reverse` first.\n\n"
		end   = "\n# tfmod:moves end\n"
	)
	added, earlier := block("t.a[0]", `t.a["$${\"x"]`), block("t.b[0]", `t.b["y"]`)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for old, want := range map[string]string{
		"":                          begin + added + end,
		"# mine":                    "# mine\n\n" + begin + added + end,
		crlf(earlier):               crlf(earlier + "\n" + begin + added + end),
		begin + earlier + end:       begin + earlier + "\n" + added + end,
		crlf(begin + earlier + end): crlf(begin + earlier + "\n" + added + end),
	} {
		outcome := plan(t, moves.Options{}, map[string]string{"main.tf": named, "moved.tf": old}, deployed{"", `${"x`, `${"x`})
		if change := outcome.Changes[0]; filepath.Base(change.Path) != "moved.tf" || string(change.Old) != old || string(change.New) != want {
			t.Errorf("%q became %q, want %q", change.Old, change.New, want)
		}
	}
}
