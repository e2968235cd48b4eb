package statetree_test

import (
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/statetree"
)

func TestManagedGoesByAddress(t *testing.T) {
	tree := matchtest.Load(t, map[string]string{
		"main.tf":   "module \"m\" {\n source = \"./m\"\n count = 2\n}\nresource \"terraform_data\" \"z\" {}",
		"m/main.tf": `resource "terraform_data" "a" {}`,
	})
	root := statetree.Of(matchtest.Parse(t, matchtest.Apply(t, tree, nil)))
	second := root.Find(addr.Path{{Block: addr.Call("m"), Key: addr.IntKey(1)}})
	for want, keys := range map[string]map[*statetree.Node]addr.Key{
		`terraform_data.z module.m[0].terraform_data.a module.m[1].terraform_data.a`:   nil,
		`terraform_data.z module.m[0].terraform_data.a module.m["b"].terraform_data.a`: {second: addr.StringKey("b")},
	} {
		var got []string
		for at, node := range statetree.Arrange(root.Managed(keys)).Managed(nil) {
			if got = append(got, at.String()); root.Find(node.Origin()) != node {
				t.Errorf("%s has lost its origin", at)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
