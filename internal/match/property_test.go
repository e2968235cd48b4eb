package match_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/statetree"
)

var (
	naming = []string{`ITEM.name`, `"x-${ITEM.name}"`, `"${ITEM.name}-${count.index}"`, `[ITEM.name, count.index]`, `jsonencode({n = ITEM.name, z = element(var.zones, count.index)})`}
	others = []string{`1`, `ITEM.size`, `count.index`, `element(var.zones, count.index)`, `"n-${count.index}"`, `[ITEM.size, element(var.zones, count.index)]`}
	names  = []string{"a", "b", "ab", "a-b", "a-1", "1", "2", "z1", "web", "web-2", "x", "n", "db"}
)

func items(r *rand.Rand, chosen []string) map[string]cty.Value {
	list := []cty.Value{}
	for _, name := range chosen {
		list = append(list, cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "size": cty.NumberIntVal(r.Int64N(3))}))
	}
	return map[string]cty.Value{"items": cty.TupleVal(list)}
}

func pick(r *rand.Rand, from []string, n int) []string {
	shuffled := slices.Clone(from)
	r.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return shuffled[:n]
}

// However a list is edited, each object of a family in which one block names its item gets the key that it was made for.
func TestEditedListsKeepTheirObjects(t *testing.T) {
seeds:
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		blocks := make([]string, 1+r.IntN(3))
		namer := r.IntN(len(blocks))
		for i := range blocks {
			blocks[i] = fmt.Sprintf("b%d: other = %s", i, pick(r, others, 1)[0])
			if i == namer {
				blocks[i] += "; name = " + pick(r, naming, 1)[0]
			}
			if i > 0 && r.IntN(2) == 0 {
				blocks[i] += fmt.Sprintf("; of = t.b%d[count.index].id", i-1)
			}
		}
		text, pool := strings.Join(pick(r, blocks, len(blocks)), "\n"), pick(r, names, 6)
		before, after := pick(r, pool, 1+r.IntN(5)), pick(r, pool, r.IntN(6))
		tree, now := matchtest.Load(t, map[string]string{"main.tf": expand(text)}), items(r, after)
		stored := matchtest.Parse(t, matchtest.Apply(t, tree, items(r, before)))
		result, err := match.Pair(match.Input{Tree: tree, Variables: now, State: statetree.Of(stored), Rekeys: matchtest.Rekeys(t, tree, now, "item.name")})
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range result.Groups {
			for i, entry := range group.Entries {
				if entry.Key.Text() != before[i] || entry.Paired != slices.Contains(after, before[i]) {
					t.Errorf("seed %d: %v became %v, and gives %s\n%s", seed, before, after, summary(result), text)
					continue seeds
				}
			}
		}
	}
}
