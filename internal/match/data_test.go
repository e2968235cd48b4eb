package match_test

import (
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/match/matchtest"
)

func TestDataSourcesGoByTheirArguments(t *testing.T) {
	tree := matchtest.Load(t, map[string]string{"main.tf": variables + `
data "t" "a" {
  count = length(var.items)
  filter { values = [var.items[count.index]] }
}`})
	stored := matchtest.Parse(t, matchtest.Apply(t, tree, matchtest.Variables(t, "{"+abc+"}")))
	find := match.DataSources(stored)
	world := eval.New(tree, eval.Options{Variables: matchtest.Variables(t, `{items = ["cyd", "dee", "ann"]}`)})
	var got []string
	for _, instance := range world.Root.Expand(addr.Block{Mode: addr.Data, Type: "t", Name: "a"}).Instances {
		key := "none"
		if o := find(instance); o != nil {
			key = o.Key.Text()
		}
		got = append(got, key)
	}
	if want := "2 none 0"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
