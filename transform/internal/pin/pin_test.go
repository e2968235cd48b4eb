package pin

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var lists = map[string][]string{"names": {"web", "app", "db", "jobs"}, "others": {"x", "y", "z"}, "zones": {"west", "east", "north"}}

func resource(name, repetition, argument string) string {
	return fmt.Sprintf("resource \"terraform_data\" %q {\n  %s\n\n  triggers_replace = %s\n}\n\n", name, repetition, argument)
}

func numbered(name, list, argument string) string {
	return resource(name, "for_each = { for i, name in var."+list+" : name => { index = i } }", strings.ReplaceAll(argument, "#", "each.value.index"))
}

const (
	gateways   = "resource \"terraform_data\" \"gateway\" {\n  for_each = toset(var.zones)\n}\n\n"
	gatewayIDs = "[for zone in var.zones : terraform_data.gateway[zone].id]"
	old        = "terraform {\n  required_version = \"~> 0.14.0\"\n}\n\n"
	switched   = "resource \"terraform_data\" \"own\" {\n  count = length(var.names) > 99 ? 1 : 0\n}\n\n"
)

var picks = map[string]string{
	"a value":        numbered("host", "names", "element(var.zones, #)"),
	"a value, twice": numbered("host", "names", `"${element(var.zones, #)}-${var.zones[# % length(var.zones)]}"`),
	"an instance":    gateways + numbered("host", "names", "element("+gatewayIDs+", #)"),
	"an alternative": gateways + switched + numbered("host", "names", "element(coalescelist(terraform_data.own[*].id, "+gatewayIDs+"), #)"),
	"a joined list":  gateways + switched + numbered("host", "names", "element(concat(terraform_data.own[*].id, "+gatewayIDs+"), #)"),
	"a pool":         gateways + resource("host", "count = 5", "element("+gatewayIDs+", count.index)"),
	"a constant":     gateways + resource("host", "", "terraform_data.gateway[var.zones[0]].id"),
	"a setting":      gateways + "variable \"chosen\" {\n  default = 0\n}\n\n" + resource("host", "", "terraform_data.gateway[var.zones[var.chosen]].id"),
	"a padded constant": "resource \"terraform_data\" \"gateway\" {\n  for_each = toset(var.zones)\n  input    = \"in ${each.key}\"\n}\n\n" +
		resource("host", "", `coalescelist([for zone in var.zones : terraform_data.gateway[zone].input], [""])[0]`),
	"twice, with no precondition": old + numbered("host", "names", `"${element(var.zones, #)}-${element(var.zones, #)}"`),
	"a constant in a module": "module \"hosts\" {\n  source = \"./hosts\"\n  zones  = var.zones\n}\n-- hosts/main.tf --\nvariable \"zones\" {}\n" +
		gateways + "locals {\n  ids = " + gatewayIDs + "\n}\n\n" + resource("host", "", "local.ids[0]"),
	"within try": gateways + "locals {\n  first = try(var.zones[0], \"none\")\n}\n\n" + resource("host", "", "local.first"),
	"in a loop": "locals {\n  hosts = { for i, name in var.names : name => element(var.zones, i) }\n}\n\n" +
		resource("host", "for_each = local.hosts", "each.value"),
	"in a module": "module \"hosts\" {\n  source = \"./hosts\"\n  names  = var.names\n  zones  = var.zones\n}\n" +
		"-- hosts/main.tf --\nvariable \"names\" {}\nvariable \"zones\" {}\n" + numbered("host", "names", "element(var.zones, #)"),
}

var numbers = map[string]string{
	"a range": numbered("host", "names", `cidrsubnet("10.0.0.0/16", 8, #)`),
	"ranges after others": numbered("public", "others", `cidrsubnet("10.0.0.0/16", 8, #)`) +
		numbered("private", "names", `cidrsubnet("10.0.0.0/16", 8, # + length(var.others))`),
	"ranges of two sizes": numbered("public", "others", `cidrsubnet("10.0.0.0/16", 8, # + 4)`) +
		numbered("private", "names", `cidrsubnet("10.0.0.0/16", 6, # + 2)`),
	"a number twice, with no precondition": old + numbered("host", "names", `"${cidrsubnet("10.0.0.0/16", 8, #)}-${#}"`),
	"an address from a longer list":        "locals {\n  spare = [for n in range(40) : \"10.0.${n}.0/24\"]\n}\n\n" + numbered("host", "names", "local.spare[#]"),
	"priorities":                           numbered("allow", "others", "100 + #") + numbered("deny", "names", "104 + #"),
	"a search":                             resource("host", "for_each = toset(var.names)", "index(var.names, each.key)"),
	"in a local":                           "locals {\n  hosts = { for i, name in var.names : name => \"host-${i}\" }\n}\n\n" + resource("host", "for_each = local.hosts", "each.value"),
}

// edit removes, inserts or reorders an item. No zone is removed, since items may have picked it.
func (c *checkout) edit(random *rand.Rand, step int) {
	name := []string{"names", "others", "zones"}[random.IntN(3)]
	list := slices.Clone(c.lists[name])
	switch at, kind := random.IntN(len(list)), random.IntN(3); {
	case kind == 0 && name != "zones" && len(list) > 1:
		list = slices.Delete(list, at, at+1)
	case kind == 1:
		list = append(list[1:], list[0])
	default:
		list = slices.Insert(list, at, fmt.Sprint("new", step))
	}
	c.lists[name] = list
}

func TestAnEditTouchesOnlyItsOwnItem(t *testing.T) {
	all := maps.Clone(picks)
	maps.Copy(all, numbers)
	for name, src := range all {
		t.Run(name, func(t *testing.T) {
			c, random := newCheckout(t, src, lists), rand.New(rand.NewPCG(1, uint64(len(src))))
			before := c.plan()
			for step := range 25 {
				c.mustPin()
				after, owners := c.plan(), map[string]string{}
				for address, value := range after {
					if old, existed := before[address]; value == stops || existed && old != value {
						t.Fatalf("with %v, %s was %s and is %s\n%s", c.lists, address, old, value, c.text())
					}
					if other, taken := owners[value]; taken && numbers[name] != "" {
						t.Fatalf("with %v, %s and %s both have %s\n%s", c.lists, address, other, value, c.text())
					}
					owners[value] = address
				}
				before = after
				c.edit(random, step)
			}
		})
	}
}

func (c *checkout) expectStop() {
	c.Helper()
	if planned := c.plan(); !slices.Contains(slices.Collect(maps.Values(planned)), stops) {
		c.Errorf("with %v the plan is %v\n%s", c.lists, planned, c.text())
	}
}

func TestAPinThatHasLeftItsListStopsThePlan(t *testing.T) {
	for name, src := range picks {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t, src, lists)
			c.mustPin()
			c.lists["zones"] = c.lists["zones"][1:]
			c.expectStop()
		})
	}
}

func TestANewItemWithoutANumberStopsThePlan(t *testing.T) {
	for name, src := range numbers {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t, src, lists)
			c.mustPin()
			c.lists["names"] = append([]string{"new"}, c.lists["names"]...)
			c.expectStop()
		})
	}
}

func TestTheText(t *testing.T) {
	for name, c := range map[string]struct{ src, want string }{
		"a pick is said once":        {picks["a value, twice"], `"${local.host_zones[each.key]}-${local.host_zones[each.key]}"`},
		"a long number is said once": {numbers["a number twice, with no precondition"], `8, local.host_numbers[each.key])}-${local.host_numbers[each.key]}"`},
		"a setting has its own pin":  {picks["a setting"], "try(local.pinned_host_gateways[var.chosen], var.zones[var.chosen])"},
		"an unread position goes":    {numbers["a range"], "for_each = toset(var.names)"},
		"a read position stays":      {numbered("host", "names", `"${#}-${element(var.zones, #)}"`), "name => { index = i }"},
		"a guard goes around try":    {picks["within try"], `? try(local.pinned_first_zone, "none")`},
		"a switch needs no name":     {picks["an alternative"], "try(index(var.zones, local.pinned_host_gateways[each.key]), each.value.index)"},
		"the owner stays in names":   {gateways + numbered("database_gateway", "names", "element("+gatewayIDs+", #)"), "pinned_database_gateways"},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := newCheckout(t, c.src, lists)
			if checkout.mustPin(); !strings.Contains(checkout.text(), c.want) {
				t.Errorf("%s is not in\n%s", c.want, checkout.text())
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for want, src := range map[string]string{
		"is sensitive":    numbered("host", "names", "element(sensitive(var.zones), #)"),
		"around its loop": resource("host", "", `try(join(",", [for i, name in var.names : "${name}-${i}"]), "")`),
		"adjoin others": resource("public", "count = length(var.others)", `cidrsubnet("10.0.0.0/16", 8, count.index)`) +
			numbered("private", "names", `cidrsubnet("10.0.0.0/16", 8, # + length(var.others))`),
	} {
		t.Run(want, func(t *testing.T) {
			c := newCheckout(t, src, lists)
			if got := c.pin(); !strings.Contains(got, want) || c.text() != src {
				t.Errorf("got %q and\n%s", got, c.text())
			}
		})
	}
}

func TestTheProofReadsTheWrittenText(t *testing.T) {
	for name, c := range map[string]struct {
		src, old, wrong string
		extended        bool
	}{
		"an entry":                      {picks["a value"], `"app"  = "east"`, `"app" = "west"`, false},
		"a read":                        {picks["a value"], "try(local.pinned_host_zones[each.key], ", `try(local.pinned_host_zones["web"], `, false},
		"a guard":                       {picks["a value"], "contains(var.zones", "contains(var.names", false},
		"a shared read":                 {picks["a value, twice"], "pinned_host_zones[key]", `pinned_host_zones["db"]`, false},
		"an old entry beside a new one": {picks["a value"], `"app"  = "east"`, `"app" = "west"`, true},
		"an old number lost":            {numbers["a range"], `"app"  = 1`, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := newCheckout(t, c.src, lists)
			if c.extended {
				checkout.mustPin()
				checkout.lists["names"] = append([]string{"new"}, lists["names"]...)
			}
			p := newPinner(checkout.request())
			tables := p.tables()
			result, err := p.attempt(tables)
			if err != nil || len(p.refused) > 0 {
				t.Fatalf("the right text is refused: %v %v", err, p.refused)
			}
			for path, src := range result.Files {
				result.Files[path] = bytes.Replace(src, []byte(c.old), []byte(c.wrong), 1)
			}
			if result.Trees[0], err = p.Loader.Edited(result.Files).Retree(p.Environments[0].Root.Tree, nil); err == nil {
				err = p.prove(tables, result)
			}
			if err != nil || !strings.HasPrefix(tables[0].refusal, notProven) {
				t.Errorf("got %q and %v for\n%s", tables[0].refusal, err, slices.Collect(maps.Values(result.Files)))
			}
		})
	}
}
