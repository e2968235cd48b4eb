package prove_test

import (
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
	"github.com/tfmod/tfmod/transform/internal/prove"
)

func TestMovesAreHeldToState(t *testing.T) {
	tree := matchtest.Load(t, map[string]string{"main.tf": `
variable "names" { default = ["kim", "ada", "bob"] }
resource "t" "user" {
  count = length(var.names)
  name  = "acme-${var.names[count.index]}"
  slot  = count.index
}
`})
	stored, err := state.Parse("state", matchtest.Apply(t, tree, nil))
	if err != nil {
		t.Fatal(err)
	}
	block := tree.Module.Ordered[0]
	instances, keys := eval.New(tree, eval.Options{}).Root.Expand(block.Addr).Instances, map[addr.Key]addr.Key{}
	for i, name := range []string{"kim", "ada", "bob"} {
		keys[addr.IntKey(i)] = addr.StringKey(name)
	}
	for about, c := range map[string]struct {
		keys    []string
		refused bool
	}{
		"each to its own key":            {[]string{"kim", "ada", "bob"}, false},
		"two swapped":                    {[]string{"ada", "kim", "bob"}, true},
		"to a key that nothing declares": {[]string{"kim", "ada", "bobby"}, true},
		"one left at its position":       {[]string{"kim", "ada"}, true},
	} {
		t.Run(about, func(t *testing.T) {
			var statements []*layout.Statement
			for i, to := range c.keys {
				statements = append(statements, &layout.Statement{
					From: addr.Path{}.Child(block.Addr, addr.IntKey(i)), To: addr.Path{}.Child(block.Addr, addr.StringKey(to)),
				})
			}
			landed := statetree.Of(stored)
			layout.NewSet(statements).Apply(landed)
			if reason := prove.Moves(block, instances, keys, landed.Instances(block.Addr)); (reason != nil) != c.refused {
				t.Errorf("got %v, want refused = %t", reason, c.refused)
			}
		})
	}
}
