package moves_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
)

var shorthand = regexp.MustCompile(`(?m)^(module|\w+)\.(\w+):(.*)$`)

// files splits a text at `--- FOLDER`, and turns each `type.name: argument; …` into a block. The type d is terraform_data.
func files(text string) map[string]string {
	text = shorthand.ReplaceAllStringFunc(text, func(line string) string {
		parts := shorthand.FindStringSubmatch(line)
		body := strings.ReplaceAll(parts[3], "; ", "\n")
		if parts[1] == "module" {
			return fmt.Sprintf("module %q {\nsource = \"./m\"\n%s\n}", parts[2], body)
		}
		return fmt.Sprintf("resource %q %q {\n%s\n}", parts[1], parts[2], body)
	})
	root, child, _ := strings.Cut(regexp.MustCompile(`\bd([."])`).ReplaceAllString(text, "terraform_data$1"), "\n---\n")
	return map[string]string{"main.tf": root + "\nvariable \"items\" { default = [] }\n", "m/main.tf": child}
}

func open(tb testing.TB, files map[string]string) *project.Root {
	tb.Helper()
	files = maps.Clone(files)
	files["backend.tf"] = "terraform {\nbackend \"local\" {}\n}\n"
	if files["m/main.tf"] == "" {
		delete(files, "m/main.tf")
	}
	dir := matchtest.Write(tb, files)
	p, err := project.Open(tb.Context(), project.Options{Dir: dir, NoState: true})
	if err != nil {
		tb.Fatal(err)
	}
	for _, root := range p.Roots {
		if root.Dir == dir && root.Err == nil {
			return root
		}
	}
	tb.Fatal("the root does not load: ", p.Roots[0].Err)
	return nil
}

// environmentsOf applies a configuration in each environment. edit holds old and new texts of the states.
func environmentsOf(tb testing.TB, applied string, all []deployed, edit ...string) (environments []*project.Environment) {
	tb.Helper()
	if all == nil {
		all = []deployed{{}}
	}
	for _, e := range all {
		stored := strings.NewReplacer(edit...).Replace(string(matchtest.Apply(tb, matchtest.Load(tb, files(applied)), itemsOf(e.applied))))
		environments = append(environments, &project.Environment{Environment: finding.Environment{Name: e.name}, Variables: itemsOf(e.now), State: matchtest.Parse(tb, []byte(stored))})
	}
	return environments
}

func movesText(all []finding.Move) (text string) {
	for _, m := range all {
		text += " " + m.From + ">" + m.To
	}
	return strings.NewReplacer(`"`, "", "terraform_data", "d").Replace(strings.TrimSpace(text))
}

func TestRefactorings(t *testing.T) {
	const (
		xy       = `for_each = toset(["x", "y"])`
		keyed    = xy + "; name = each.key"
		inner    = "\n---\nvariable \"n\" { default = \"q\" }\nt.a: name = var.n\nt.b: of = t.a.id"
		subnet   = "d.a: for_each = { %s = \"10.0.1.0/24\" }; triggers_replace = { cidr = each.value }; input = { tags = { Name = each.key } }\nd.pw: for_each = d.a; triggers_replace = 16"
		byItems  = "for_each = toset(var.items); name = each.key"
		frozen   = "t.a: for_each = { for n in [%s] : lookup(local.frozen_a_keys, n, n) => n }; name = each.value\nt.b: for_each = t.a\nlocals { frozen_a_keys = %s }"
		provider = `"provider":"provider[\"r/h/t\"].east","instances"`
	)
	for _, c := range []struct {
		about, applied, now string
		environments        []deployed
		edit                []string
		want                string // The moves, then a ? for each unresolved block, and the codes of objections.
	}{
		{about: "a renamed block", applied: "t.a: " + keyed, now: "t.b: " + keyed, want: "t.a>t.b"},
		{about: "a renamed block without arguments", applied: "t.a:", now: "t.b:", want: "t.a>t.b"},
		{about: "renamed and re-keyed", applied: `t.a: count = 2; name = ["y", "x"][count.index]`, now: "t.b: " + keyed, want: "t.a[0]>t.b[y] t.a[1]>t.b[x]"},
		{about: "renamed, with an item exchanged", applied: "t.a: " + keyed, now: `t.b: for_each = toset(["x", "z"]); name = each.key`, want: "t.a[x]>t.b[x]"},
		{about: "renamed, with a setting changed", applied: `d.a: triggers_replace = "db"; input = 1`, now: `d.b: triggers_replace = "db"; input = 2`, want: "d.a>d.b"},
		{about: "a dependant by its parent's id", applied: "t.a: " + keyed + "\nt.c: for_each = t.a; of = each.value.id", now: "t.d2: for_each = t.b; of = each.value.id\nt.b: " + keyed, want: "t.a>t.b t.c>t.d2"},
		{about: "a value in the provider's form", applied: `aws_iam_openid_connect_provider.a: url = "x.io"`, now: `aws_iam_openid_connect_provider.b: url = "https://x.io"`,
			want: "aws_iam_openid_connect_provider.a>aws_iam_openid_connect_provider.b"},
		{about: "more twins than are tried with each other", applied: "t.a: count = 101", now: "t.b: count = 101", want: "t.a>t.b"},
		{about: "as many that nothing tells apart", applied: "t.a: count = 101", now: `t.b: for_each = toset([for i in range(101) : "k${i}"])`, want: "?"},
		{about: "folded", applied: "t.p: name = \"y\"\nt.a: name = \"x\"", now: "t.a: " + keyed, want: "t.a>t.a[x] t.p>t.a[y]"},
		{about: "split", applied: "t.a: " + keyed, now: "t.a: for_each = toset([\"x\"]); name = each.key\nt.b: name = \"y\"", want: "t.a[y]>t.b"},
		{about: "split, from positions", applied: `t.a: count = 2; name = ["y", "x"][count.index]`, now: "t.a: for_each = toset([\"x\"]); name = each.key\nt.b: name = \"y\"", want: "t.a[0]>t.b t.a[1]>t.a[x]"},
		{about: "folded beside an implicit move", applied: "t.a: name = \"x\"\nt.b: name = \"y\"", now: `t.a: count = 2; name = ["x", "y"][count.index]`, want: "t.a>t.a[0] t.b>t.a[1]"},
		{about: "into a module", applied: "t.a: name = \"q\"\nt.b: of = t.a.id", now: "module.m:" + inner, want: "t.a>module.m.t.a t.b>module.m.t.b"},
		{about: "into a module that has moved its block", applied: `t.z: name = "q"`, now: "module.m:\n---\nt.a: name = \"q\"\n" + block("t.old", "t.a"), want: "t.z>module.m.t.old"},
		{about: "out of a module", applied: "module.m:" + inner, now: "t.a: name = \"q\"\nt.b: of = t.a.id", want: "module.m.t.a>t.a module.m.t.b>t.b"},
		{about: "a renamed call", applied: "module.m: " + xy + "; n = each.key" + inner, now: "module.k: " + xy + "; n = each.key" + inner, want: "module.m>module.k"},
		{about: "folded calls", applied: "module.p: n = \"x\"\nmodule.q: n = \"y\"" + inner, now: "module.m: " + xy + "; n = each.key" + inner, want: "module.p>module.m[x] module.q>module.m[y]"},
		{about: "a call that gained count", applied: "module.m:" + inner, now: "module.m: count = 1" + inner, want: "module.m>module.m[0]"},
		{about: "a call that lost count", applied: "module.m: count = 1" + inner, now: "module.m:" + inner, want: "module.m[0]>module.m"},
		{about: "a call that gained for_each", applied: `module.m: n = "y"` + inner, now: "module.m: " + xy + "; n = each.key" + inner, want: "module.m>module.m[y]"},
		{about: "a renamed item, and a sibling that holds nothing of it", applied: fmt.Sprintf(subnet, "web"), now: fmt.Sprintf(subnet, "front"), want: "d.a[web]>d.a[front] d.pw[web]>d.pw[front]"},
		{about: "a renamed item of a call", applied: `module.m: for_each = { x = "p" }; n = each.value` + inner, now: `module.m: for_each = { y = "p" }; n = each.value` + inner, want: "module.m[x]>module.m[y]"},
		{about: "a rename that the user has written", applied: `d.a: for_each = toset(["x"]); input = each.key`, now: "d.a: for_each = toset([\"y\"]); input = each.key\n" + block(`d.a["x"]`, `d.a["y"]`)},

		{about: "a port exchanged", applied: `t.a: for_each = toset(["80", "443"]); port = each.key`, now: `t.a: for_each = toset(["22", "443"]); port = each.key`},
		{about: "a frozen item exchanged", applied: fmt.Sprintf(frozen, `"x"`, `{ x = "0" }`), now: fmt.Sprintf(frozen, `"y"`, `{ x = "0" }`)},
		{about: "positions beside an empty frozen table", applied: fmt.Sprintf(frozen, `"x"`, `{ x = "0" }`), now: fmt.Sprintf(frozen, `"x"`, `{}`), want: "t.a[0]>t.a[x] t.b[0]>t.b[x]"},

		{about: "twins by their keys", applied: "t.a: " + xy, now: "t.b: " + xy, want: "t.a>t.b"},
		{about: "twins by their names", applied: "t.a:\nt.b:", now: "module.m:\n---\nt.a:\nt.b:", want: "t.a>module.m.t.a t.b>module.m.t.b"},
		{about: "twins by the names that became keys", applied: "t.x:\nt.y:", now: "t.a: " + xy, want: "t.x>t.a[x] t.y>t.a[y]"},
		{about: "twins by a dependant", applied: "t.a:\nt.b:\nu.c: of = t.b.id", now: "t.p:\nt.q:\nu.c: of = t.p.id", want: "t.a>t.q t.b>t.p"},
		{about: "twins by a renamed dependant", applied: "t.a:\nt.b:\nu.c: name = \"n\"; of = t.b.id", now: "t.p:\nt.q:\nu.e: name = \"n\"; of = t.p.id", want: "t.a>t.q t.b>t.p u.c>u.e"},
		{about: "twins that nothing tells apart", applied: "t.a:\nt.b:", now: "t.p:\nt.q:", want: "??"},
		{about: "a name that cannot be computed", applied: `t.a: name = "x"`, now: `t.b: name = timestamp()`, want: "?"},

		{about: "another object with the same tags", applied: `t.a: name = "db"; tags = { team = "x" }`, now: `t.b: name = "search"; tags = { team = "x" }`},
		{about: "another type", applied: `t.a: name = "x"`, now: `u.a: name = "x"`},
		{about: "another name, which changes in place", applied: `d.a: triggers_replace = "p"; input = { name = "bob" }`, now: `d.b: triggers_replace = "p"; input = { name = "ann" }`},
		{about: "only the kind of object agrees", applied: `d.a: triggers_replace = { ami = "i" }; input = "web"`, now: `d.b: triggers_replace = { ami = "i" }; input = "db"`},
		{about: "an argument that only the object has", applied: `d.a: triggers_replace = "db"; input = 1`, now: `d.b: input = 1`},
		{about: "another item that holds nothing of its own", applied: `t.a: for_each = toset(["bob"]); kind2 = "pw"`, now: `t.a: for_each = toset(["ann"]); kind2 = "pw"`},
		{about: "another item in the same zone", applied: `t.a: for_each = { data = "z1" }; zone = each.value`, now: `t.a: for_each = { tmp = "z1" }; zone = each.value`},
		{about: "another item of the same size", applied: `d.a: for_each = { batch = "small" }; input = each.value`, now: `d.a: for_each = { mail = "small" }; input = each.value`},
		{about: "blue to green", applied: "t.blue: count = 2; ami = \"i\"\nt.green: count = 0", now: "t.blue: count = 0\nt.green: count = 2; ami = \"i\""},
		{about: "another provider configuration", applied: `t.a: name = "x"`, now: `t.b: name = "x"`, edit: []string{`"instances"`, provider}},
		{about: "the same one, passed to a module", applied: `t.a: name = "x"`, now: "module.m: providers = { t = t.east }\n---\nt.a: name = \"x\"", edit: []string{`"instances"`, provider}, want: "t.a>module.m.t.a"},
		{about: "a removed block", applied: `t.a: name = "x"`, now: "t.b: name = \"x\"\nremoved { from = t.a }"},
		{about: "an import block", applied: `t.a: name = "x"`, now: "t.b: count = 1; name = \"x\"\nimport {\nto = t.b[local.i]\nid = 1\n}"},

		{about: "environments with other items", applied: "t.a: " + byItems, now: "t.b: " + byItems, environments: []deployed{{"dev", "x", "x"}, {"prod", "y z", "y z"}}, want: "t.a>t.b"},
		{about: "one environment has lost an item", applied: "t.a: " + byItems, now: "t.b: " + byItems, environments: []deployed{{"dev", "x", "x"}, {"prod", "y z", "y"}}, want: "t.a[x]>t.b[x] t.a[y]>t.b[y]"},
		{about: "environments that conflict", applied: "t.a: count = length(var.items); name = var.items[count.index]", now: "t.b: " + byItems, environments: []deployed{{"dev", "x", "x"}, {"prod", "y", "y"}}, want: "environments-conflict"},
		{about: "a duplicate", applied: "t.a: count = length(var.items); name = var.items[count.index]", now: "t.a: " + byItems, environments: []deployed{{"", "x y x", "x y x"}}, want: "? duplicate-keys"},
	} {
		t.Run(c.about, func(t *testing.T) {
			repaired, err := moves.Repair(open(t, files(c.now)), environmentsOf(t, c.applied, c.environments, c.edit...), nil, false)
			if err != nil {
				t.Fatal(err)
			}
			got := movesText(repaired.Moves) + strings.Repeat("?", len(repaired.Unresolved)+len(repaired.Stale))
			for _, reason := range repaired.Objections {
				got += " " + reason.Code
			}
			if got = strings.TrimSpace(got); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			for _, d := range repaired.Destroys {
				if strings.Contains(" "+got, " "+movesText([]finding.Move{{From: d.Address}})) {
					t.Errorf("%s is moved, and listed as a destroy", d.Address)
				}
			}
		})
	}
}

func TestRenumbering(t *testing.T) {
	const (
		counted = "count = length(var.items); "
		queue   = "d.a: " + counted + "triggers_replace = var.items[count.index]\n"
	)
	scriptMove := regexp.MustCompile(`"\$1" '(.*?)' '(.*?)'`)
	for _, c := range []struct{ about, main, applied, now, want string }{
		{"nothing edited", queue, "x y", "x y", ""},
		{"the first removed", queue, "x y z", "y z", "d.a[0]>d.a[3] d.a[1]>d.a[0] d.a[2]>d.a[1]"},
		{"the last removed", queue, "x y z", "x y", ""},
		{"one inserted", queue, "x y", "x n y", "d.a[1]>d.a[2]"},
		{"one exchanged", queue, "x y z", "x n z", ""},
		{"reordered, with a sibling that holds nothing", queue + "d.b: " + counted + "input = 1", "x y", "y x", "d.a[0]>d.a[1] d.a[1]>d.a[0] d.b[0]>d.b[1] d.b[1]>d.b[0]"},
		{"a pool under the same switch", "locals { on = true }\nd.a: count = local.on ? length(var.items) : 0; triggers_replace = var.items[count.index]\nd.b: count = local.on ? 2 : 0", "x y", "y x", "d.a[0]>d.a[1] d.a[1]>d.a[0]"},
		{"numerals as keys", "d.a: for_each = { for i, v in var.items : i => v }; triggers_replace = each.value", "x y", "y", "d.a[0]>d.a[2] d.a[1]>d.a[0]"},
		{"a counted call", "module.m: " + counted + "n = var.items[count.index]\n---\nvariable \"n\" {}\nd.a: triggers_replace = var.n", "x y", "y", "module.m[0].d.a>module.m[2].d.a module.m[1].d.a>module.m[0].d.a"},
		{"sizes, which may have been edited", "d.a: " + counted + "input = { size = var.items[count.index] }", "10 20", "20 30", ""},
		{"names that change in place", "d.a: " + counted + "input = { name = var.items[count.index] }", "x y", "y", "d.a[0]>d.a[2] d.a[1]>d.a[0]"},
		{"a number that would replace", "d.a: " + counted + "input = { name = var.items[count.index] }; triggers_replace = count.index", "x y", "y x", ""},
	} {
		t.Run(c.about, func(t *testing.T) {
			repaired, err := moves.Repair(open(t, files(c.main)), environmentsOf(t, c.main, []deployed{{"", c.applied, c.now}}), nil, true)
			if err != nil || len(repaired.Objections)+len(repaired.Unresolved) > 0 {
				t.Fatal(err, repaired)
			}
			var got []finding.Move
			for _, change := range repaired.Changes {
				for _, m := range scriptMove.FindAllStringSubmatch(string(change.New), -1) {
					got = append(got, finding.Move{From: m[1], To: m[2]})
				}
			}
			if movesText(got) != c.want {
				t.Errorf("got  %s\nwant %s", movesText(got), c.want)
			}
		})
	}
}

func ownSection(blocks ...string) string {
	return "# tfmod:moves begin\n# Keep these until every environment has applied them.\n# To revert after an apply, run `tfmod moved --reverse` first.\n\n" + strings.Join(blocks, "\n") + "\n# tfmod:moves end\n"
}

func TestReverse(t *testing.T) {
	const keyedMap = "{ for v in var.items : v => v }"
	yx := ownSection(block("t.a[0]", `t.a["y"]`), block("t.a[1]", `t.a["x"]`))
	xy := ownSection(block("t.a[0]", `t.a["x"]`), block("t.a[1]", `t.a["y"]`))
	for _, c := range []struct {
		about, main, moved string
		now                []string
		want               string
	}{
		{"unedited", "t.a: for_each = toset(var.items)", yx, []string{"y x"}, "t.a[x]>t.a[1] t.a[y]>t.a[0]"},
		{"edited", "t.a: for_each = " + keyedMap, yx, []string{"x n"}, "t.a[n]>t.a[1] t.a[x]>t.a[0]"},
		{"a guard, a local and a parent", "locals { m = true ? " + keyedMap + " : {} }\nt.p: for_each = local.m\nt.a: for_each = { for k, v in t.p : k => v }", yx, []string{"z y x"}, "t.a[x]>t.a[2] t.a[y]>t.a[1] t.a[z]>t.a[0]"},
		{"a map whose keys may have been counted", "locals { m = " + keyedMap + " }\nt.a: for_each = local.m", xy, []string{"y x"}, "unknown-instances"},
		{"numerals", "t.a: for_each = toset(var.items)", ownSection(block(`t.a["1"]`, `t.a["y"]`)), []string{"x y"}, "t.a[x]>t.a[1] t.a[y]>t.a[2]"},
		{"an item renamed since", "t.a: for_each = toset(var.items)", ownSection(block("t.a[0]", `t.a["y"]`), block(`t.a["y"]`, `t.a["z"]`)), []string{"z"}, "t.a[z]>t.a[0]"},
		{"a renamed block", "t.a:", ownSection(block("t.old", "t.a")), []string{""}, "t.a>t.old"},
		{"orders that now differ", "t.a: for_each = toset(var.items)", yx, []string{"y x", "x y"}, "environments-conflict"},
		{"an unknown list", "t.p:\nt.a: for_each = toset(t.p.names)", yx, []string{""}, "unknown-instances"},
	} {
		t.Run(c.about, func(t *testing.T) {
			all := files(c.main)
			all["moved.tf"] = c.moved
			var environments []*project.Environment
			for _, now := range c.now {
				environments = append(environments, &project.Environment{Variables: itemsOf(now)})
			}
			outcome, err := moves.Reverse(open(t, all), environments)
			if err != nil && finding.AsReason(err).Code != c.want {
				t.Fatal(err)
			}
			if err == nil && movesText(outcome.Moves) != c.want {
				t.Errorf("got  %s\nwant %s", movesText(outcome.Moves), c.want)
			}
		})
	}
}

func TestDeleteLeavesTheFileAsItWas(t *testing.T) {
	mine, crlf := "# Mine.\n"+block("t.p", "t.q"), strings.NewReplacer("\n", "\r\n").Replace
	section := ownSection(block("t.a[0]", `t.a["x"]`), block("t.b", "t.c"))
	for old, want := range map[string]string{
		section:                     "",
		"\ufeff" + section:          "",
		mine + "\n" + section:       mine,
		crlf(mine + "\n" + section): crlf(mine),
		mine + "\n" + section + "\n" + mine + "\n" + section: mine + "\n" + mine,
	} {
		root, all := open(t, map[string]string{"moved.tf": old}), map[finding.Location]bool{}
		for _, own := range moves.Own(root) {
			all[own] = true
		}
		if _, changes := moves.Delete(root, all); string(changes[0].New) != want || want == "" && changes[0].New != nil {
			t.Errorf("%q became %q, want %q", old, changes[0].New, want)
		}
	}
}
