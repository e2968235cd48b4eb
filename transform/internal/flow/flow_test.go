package flow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

const lists = `
locals {
  names    = ["web", "app", "db"]
  others   = ["x", "y"]
  zones    = ["west", "east"]
  sizes    = [10, 20, 10]
  numbered = { for i, name in local.names : name => i }
}
resource "terraform_data" "subnet" {
  for_each = toset(local.others)
}
`

// follow finds the uses in a txtar archive whose comment is added to the lists.
func follow(t *testing.T, src string) []*flow.Use {
	t.Helper()
	archive, dir := txtar.Parse([]byte(src)), t.TempDir()
	archive.Files = append(archive.Files, txtar.File{Name: "main.tf", Data: append([]byte(lists), archive.Comment...)})
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	tree, err := new(config.Loader).Tree(dir, filepath.Join(dir, ".terraform"))
	if err != nil {
		t.Fatal(err)
	}
	all := func(*config.Module, *config.Block) flow.Treatment { return flow.Followed }
	return flow.Follow([]*eval.Scope{eval.New(tree, eval.Options{}).Root}, all).Uses
}

var routes = map[flow.Route]string{
	flow.Parallel: "parallel", flow.Pick: "pick", flow.Placement: "placement", flow.Constant: "constant", flow.Number: "number",
}

// summary gives the route of each use, the keys of its choices, its table and its obstacle.
func summary(uses []*flow.Use) string {
	var lines []string
	for _, use := range uses {
		line := routes[use.Route]
		if use.Key != nil {
			var keys []string
			for _, c := range use.Choices {
				keys = append(keys, c.Key)
			}
			slices.Sort(keys)
			line += " by " + strings.Join(keys, ",")
		}
		if use.IsPinned() {
			line += " in " + use.Pin.String()
		}
		if use.Obstacle != "" {
			line += ", but " + use.Obstacle
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func block(repetition, argument string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"it\" {\n  %s\n  triggers_replace = %s\n}\n", repetition, argument)
}

func numbered(argument string) string { return block("for_each = local.numbered", argument) }

func local(value string) string {
	return "locals {\n  value = " + value + "\n}\n" + block("", "local.value")
}

const subnetIDs = "[for name in local.others : terraform_data.subnet[name].id]"

func TestRoutes(t *testing.T) {
	const pins = "locals {\n  # The zone of each, " + flow.Signature + "\n  pinned_zones = { web = \"east\" }\n}\n"
	for name, c := range map[string]struct{ src, want string }{
		"its own item":              {numbered("local.names[each.value]"), ""},
		"one entry for each":        {numbered("local.sizes[each.value]"), "parallel"},
		"a wrapping list":           {numbered("element(local.zones, each.value)"), "pick by app,db,web"},
		"a remainder":               {numbered("local.zones[each.value % length(local.zones)]"), "pick by app,db,web"},
		"an instance":               {numbered("element(" + subnetIDs + ", each.value)"), "pick by app,db,web"},
		"a number":                  {numbered("100 + each.value"), "number by app,db,web"},
		"a number in a text":        {numbered(`"web-${each.value}"`), "number by app,db,web"},
		"a guard of a length":       {numbered("each.value < length(local.sizes) ? local.sizes[each.value] : 0"), "parallel"},
		"a search for the key":      {block("for_each = toset(local.names)", "index(local.names, each.key)"), "number by app,db,web"},
		"a zipmap":                  {block("for_each = zipmap(local.names, range(length(local.names)))", "each.value"), "number by app,db,web"},
		"a pool":                    {block("count = 3", "element("+subnetIDs+", count.index)"), "placement by 0,1,2"},
		"the number of a pool":      {block("count = 3", `"web-${count.index}"`), ""},
		"a padded list":             {numbered(`element(concat(local.zones, [""]), each.value)`), "parallel"},
		"spare addresses of a pool": {block("count = 2", `element(["10.0.0.1", "10.0.0.2", "10.0.0.3"], count.index)`), ""},
		"a constant":                {block("", "terraform_data.subnet[local.others[0]].id"), "constant"},
		"a part of a text":          {block("", `split(".", "a.b")[0]`), ""},
		"a loop":                    {local(`{ for i, name in local.names : name => "web-${i}" }`), "number by app,db,web"},
		"a loop that only logs":     {"output \"all\" {\n  value = [for i, name in local.names : \"${i}: ${name}\"]\n}\n", ""},
		"a listing":                 {local("[for i in range(max(length(local.names), length(local.others))) : try(local.names[i], local.others[i])]"), ""},
		"a variable named each":     {local(`{ for i, each in local.names : each => "${each}-${i + index(local.names, each)}" }`), "number by app,db,web"},
		"a variable named count": {
			local(`{ for count, name in local.names : name => "web-${count}" }`), "number by app,db,web",
		},
		"each in a local": {local(`"web-${index(local.names, each.key)}"`), ""},
		"a neighbour": {
			numbered("element(local.names, each.value + 1)"), "parallel, but it reads a neighbour in the list, and an edit is meant to change that",
		},
		"cidrsubnets": {
			local(`cidrsubnets("10.0.0.0/16", [for name in local.names : 8]...)`),
			"number, but cidrsubnets() gives out its ranges in order, and takes no number; use cidrsubnet()",
		},
		"an ignored argument": {block("for_each = local.numbered\n  lifecycle {\n    ignore_changes = [triggers_replace]\n  }", "each.value"), ""},
		"into a module": {
			"module \"m\" {\n  source = \"./m\"\n  items = local.numbered\n}\n-- m/main.tf --\nvariable \"items\" { type = map(number) }\n" +
				block("for_each = var.items", "each.value"),
			"number by app,db,web",
		},
		"out of a module": {
			"module \"m\" {\n  source = \"./m\"\n  names = local.others\n}\n" + block("for_each = module.m.numbers", "each.value") +
				"-- m/main.tf --\nvariable \"names\" {}\noutput \"numbers\" {\n  value = { for i, name in var.names : name => i }\n}\n",
			"number by x,y",
		},
		"a pin": {pins + numbered("try(local.pinned_zones[each.key], element(local.zones, each.value))"), "pick by app,db,web in local.pinned_zones"},
		"a pin behind a local": {
			pins + "locals {\n  chosen = { for key, i in local.numbered : key => try(local.pinned_zones[key], element(local.zones, i)) }\n}\n" +
				numbered("local.chosen[each.key]"),
			"pick by app,db,web in local.pinned_zones; pick by app,db,web in local.pinned_zones",
		},
		"a user's table of a like name": {
			"locals {\n  pinned_zones = { web = \"east\" }\n}\n" + numbered("try(local.pinned_zones[each.key], element(local.zones, each.value))"),
			"pick by app,db,web",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(follow(t, c.src)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestANumberIsTheWholeTermThatShifts(t *testing.T) {
	for argument, want := range map[string]string{
		`cidrsubnet("10.0.0.0/16", 8, each.value + length(local.others))`:       "each.value + length(local.others)",
		`cidrsubnet("10.0.0.0/16", 8, 16 + (each.value + length(local.zones)))`: "each.value + length(local.zones)",
		"100 + 10 * each.value": "each.value",
	} {
		uses := follow(t, numbered(argument))
		term, err := syntax.Parse(want)
		if err != nil {
			t.Fatal(err)
		}
		if len(uses) != 1 || !syntax.Same(uses[0].Term, term.Expr) {
			t.Errorf("%s: got %s, want the one term %s", argument, summary(uses), want)
		}
	}
}
