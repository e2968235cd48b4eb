package stability_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/stability"
)

const names = `variable "names" { default = ["a", "b", "c"] }` + "\n"

// simulate takes three spellings of the body of the resource `this`, whose keys are "a", "b" and "c".
// In the rest, IDS stands for its ids in the order of the list.
func simulate(t *testing.T, resourceType, rest string, bodies ...string) stability.Report {
	t.Helper()
	block := addr.Block{Mode: addr.Managed, Type: resourceType, Name: "this"}
	var versions []stability.Configuration
	for i, body := range bodies {
		ids := fmt.Sprintf("[for name in var.names : %s[name].id]", block)
		if i == 0 {
			ids = "(" + block.String() + "[*].id)"
		}
		text := fmt.Sprintf("resource %q \"this\" {\n%s\n}\n%s", resourceType, body, strings.ReplaceAll(rest, "IDS", ids))
		versions = append(versions, stability.Configuration{Tree: matchtest.Load(t, map[string]string{"main.tf": text})})
	}
	subject := stability.Subject{Block: block, Lists: []syntax.Expr{versions[0].Tree.Module.Blocks[block].Count.Expr}, Keys: map[addr.Key]addr.Key{}}
	for i, instance := range eval.New(versions[1].Tree, eval.Options{}).Root.Expand(block).Instances {
		subject.Keys[addr.IntKey(i)] = instance.Key
	}
	pinned := func() (stability.Configuration, bool) { return versions[len(versions)-1], len(versions) > 2 }
	return stability.New(versions[0], versions[1], pinned, false).Simulate(subject)
}

// lines spells each trial, with the replaced, updated and listing objects of each version.
func lines(report stability.Report) []string {
	var found []string
	for _, trial := range report.Trials {
		line := fmt.Sprint(trial.Kind, " ", strings.Join(trial.Items, " "), ":")
		for _, o := range []stability.Outcome{trial.Original, trial.Rewrite, trial.Pinned} {
			if line += fmt.Sprintf(" %d/%d/%d", o.Replaced, o.Updated, o.Listing); o.Stops {
				line += "!"
			}
		}
		if len(trial.Harmed) > 0 {
			line += " incurable"
		} else if trial.Worse {
			line += " worse"
		}
		found = append(found, line)
	}
	return found
}

const (
	counted = "count = length(var.names)\ntriggers_replace = var.names[count.index]"
	keyed   = "for_each = toset(var.names)\ntriggers_replace = each.key"
	indexed = "for_each = { for i, name in var.names : name => i }\n"
)

func TestEdits(t *testing.T) {
	const disks = `variable "disks" { default = [{ name = "a", size = 1 }, { name = "b", size = 2 }, { name = "c", size = 3 }] }`
	const countedDisks = "count = length(var.disks)\ntriggers_replace = var.disks[count.index].name\ninput = var.disks[count.index].size"
	for name, c := range map[string]struct {
		rest   string
		bodies []string
		want   []string
	}{
		"a list with an entry for each item is edited in step": {
			names + `variable "sizes" { default = [1, 2, 3] }`,
			[]string{counted + "\ninput = var.sizes[count.index]", indexed + "triggers_replace = each.key\ninput = var.sizes[each.value]"},
			[]string{
				"remove var.names[0] var.sizes[0]: 2/0/0 0/0/0 0/0/0",
				"insert var.names[0] var.sizes[0]: 3/0/0 0/0/0 0/0/0",
				"reorder var.names[0] var.names[1] var.sizes[0] var.sizes[1]: 2/0/0 0/0/0 0/0/0",
				"change var.sizes[0]: 0/0/0 0/0/0 0/0/0",
			},
		},
		"a wrapping list is tried alone and in step": {
			names + `variable "zones" { default = ["x", "y", "z"] }`,
			[]string{counted + "\ninput = element(var.zones, count.index)", indexed + "triggers_replace = each.key\ninput = element(var.zones, each.value)"},
			[]string{
				"remove var.names[0]: 2/0/0 0/2/0 0/2/0",
				"insert var.names[0]: 3/0/0 0/3/0 0/3/0",
				"reorder var.names[0] var.names[1]: 2/0/0 0/2/0 0/2/0",
				"remove-in-step var.names[0] var.zones[0]: 2/0/0 0/0/0 0/0/0",
			},
		},
		"a record that happens to be as long is not edited": {
			names + `variable "port" { default = ["tcp", 80, 80] }`,
			[]string{counted + "\ninput = var.port[2]", keyed + "\ninput = var.port[2]"},
			[]string{
				"remove var.names[0]: 2/0/0 0/0/0 0/0/0",
				"insert var.names[0]: 3/0/0 0/0/0 0/0/0",
				"reorder var.names[0] var.names[1]: 2/0/0 0/0/0 0/0/0",
			},
		},
		"pins cure a rewrite that is worse": {
			names + `locals { numbers = { a = 0, b = 1, c = 2 } }`,
			[]string{
				"count = length(var.names)\ntriggers_replace = count.index\ninput = var.names[count.index]",
				indexed + "triggers_replace = each.value\ninput = each.key",
				indexed + "triggers_replace = local.numbers[each.key]\ninput = each.key",
			},
			[]string{
				"remove var.names[0]: 0/2/0 2/0/0 0/0/0 worse",
				"insert var.names[0]: 0/3/0 3/0/0 0/0/0! worse",
				"reorder var.names[0] var.names[1]: 0/2/0 2/0/0 0/0/0 worse",
			},
		},
		"a key that holds a setting is wrong": {
			disks,
			[]string{countedDisks, "for_each = { for d in var.disks : \"${d.name}/${d.size}\" => d }\ntriggers_replace = each.value.name\ninput = each.value.size"},
			[]string{
				"remove var.disks[0]: 2/0/0 0/0/0 0/0/0",
				"insert var.disks[0]: 3/0/0 0/0/0 0/0/0",
				"reorder var.disks[0] var.disks[1]: 2/0/0 0/0/0 0/0/0",
				"change var.disks[0].size: 0/0/0 0/0/0 0/0/0 incurable",
			},
		},
		"a number that takes a prefix moves with its list": {
			names + `variable "used" { default = 3 }`,
			[]string{"count = min(var.used, 9 * length(var.names))\ntriggers_replace = var.names[count.index]", "for_each = toset(slice(var.names, 0, var.used))\ntriggers_replace = each.key"},
			[]string{
				"remove var.names[0] var.used: 2/0/0 0/0/0 0/0/0",
				"insert var.names[0] var.used: 3/0/0 0/0/0 0/0/0",
				"reorder var.names[0] var.names[1]: 2/0/0 0/0/0 0/0/0",
			},
		},
		"a list may be text with commas": {
			`variable "names" { default = "a,b,c" }`,
			[]string{strings.ReplaceAll(counted, "var.names", `split(",", var.names)`), strings.ReplaceAll(keyed, "var.names", `split(",", var.names)`)},
			[]string{
				"remove var.names[0]: 2/0/0 0/0/0 0/0/0",
				"insert var.names[0]: 3/0/0 0/0/0 0/0/0",
				"reorder var.names[0] var.names[1]: 2/0/0 0/0/0 0/0/0",
			},
		},
		"the keys of a sensitive map are not shown": {
			"variable \"names\" {\nsensitive = true\ndefault = { hidden = [\"a\", \"b\", \"c\"] }\n}",
			[]string{
				strings.ReplaceAll(counted, "var.names", "nonsensitive(values(var.names)[0])"),
				strings.ReplaceAll(keyed, "var.names", "nonsensitive(values(var.names)[0])"),
			},
			[]string{
				"remove var.names[0][0]: 2/0/0 0/0/0 0/0/0",
				"insert var.names[0][0]: 3/0/0 0/0/0 0/0/0",
				"reorder var.names[0][0] var.names[0][1]: 2/0/0 0/0/0 0/0/0",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, lines(simulate(t, "terraform_data", c.rest, c.bodies...))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatARemovalReaches(t *testing.T) {
	reader := func(body string) string { return "resource \"terraform_data\" \"reader\" {\n" + body + "\n}\n" }
	for name, c := range map[string]struct{ rest, want string }{
		"a pick":                    {reader("triggers_replace = IDS[1]"), "3/0/0 1/0/0"},
		"a pick that stays":         {reader("triggers_replace = reverse(compact(IDS))[0]"), "3/0/0 0/0/0"},
		"a pick past the end":       {reader("triggers_replace = IDS[2]"), "2/0/0! 0/0/0!"},
		"a list of all":             {reader("input = IDS"), "2/0/1 0/0/1"},
		"a text of all":             {reader(`input = join(",", var.names)`), "2/0/1 0/0/1"},
		"an ignored change":         {reader("triggers_replace = IDS[1]\nlifecycle { ignore_changes = [triggers_replace] }"), "2/0/0 0/0/0"},
		"an id that is taken apart": {reader(`triggers_replace = split("/", IDS[1])[3]`), "3/0/0 1/0/0"},
		"a precondition":            {reader("lifecycle {\nprecondition {\ncondition = length(IDS) > 2\nerror_message = \"x\"\n}\n}"), "2/0/0! 0/0/0!"},
	} {
		t.Run(name, func(t *testing.T) {
			first := lines(simulate(t, "terraform_data", names+c.rest, counted, keyed))[0]
			if !strings.HasPrefix(first, "remove var.names[0]: "+c.want+" ") {
				t.Errorf("got %s, want %s", first, c.want)
			}
		})
	}
}

// A description replaces a security group, and a name does not replace a user.
func TestProviderTableDecides(t *testing.T) {
	const reader = `resource "terraform_data" "reader" { triggers_replace = terraform_data.pick.id }
resource "terraform_data" "pick" { triggers_replace = IDS[0] }`
	for _, c := range []struct{ resourceType, argument, want string }{
		{"aws_security_group", "description", "4/0/0"},
		{"aws_iam_user", "name", "0/2/0"},
	} {
		body := func(text string) string { return strings.Replace(text, "triggers_replace", c.argument, 1) }
		first := lines(simulate(t, c.resourceType, names+reader, body(counted), body(keyed)))[0]
		if !strings.HasPrefix(first, "remove var.names[0]: "+c.want+" 2/0/0") {
			t.Errorf("%s: got %s, want %s", c.resourceType, first, c.want)
		}
	}
}

func TestCausesAreWhereChangesStart(t *testing.T) {
	report := simulate(t, "terraform_data", names+`resource "terraform_data" "pick" { triggers_replace = IDS[1] }
resource "terraform_data" "reader" { triggers_replace = terraform_data.pick.id }`, counted, keyed)
	if c := report.Causes; len(c) != 1 || c[0].Block.String() != "terraform_data.pick" || c[0].Argument != "triggers_replace" {
		t.Errorf("got %+v", c)
	}
}

// The entry of a list in step may be the key of another block. Changing it is a rename, which says nothing against that key.
func TestRenamesNoItemOfAnotherFamily(t *testing.T) {
	const other = "\n}\nresource \"terraform_data\" \"range\" {\n"
	report := simulate(t, "terraform_data", names+`variable "ranges" { default = ["x", "y", "z"] }`,
		counted+"\ninput = var.ranges[count.index]"+other+"count = length(var.ranges)",
		indexed+"triggers_replace = each.key\ninput = var.ranges[each.value]"+other+"for_each = toset(var.ranges)")
	want := []string{
		"remove var.names[0] var.ranges[0]: 2/0/0 0/0/0 0/0/0",
		"insert var.names[0] var.ranges[0]: 3/0/0 0/0/0 0/0/0",
		"reorder var.names[0] var.names[1] var.ranges[0] var.ranges[1]: 2/0/0 0/0/0 0/0/0",
	}
	if diff := cmp.Diff(want, lines(report)); diff != "" {
		t.Error(diff)
	}
}
