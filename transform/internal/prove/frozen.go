package prove

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// frozenTables makes up tables that hold every other item, so that a rewrite which takes a key for a name is refuted.
func (p *prover) frozenTables(scope *eval.Scope) map[config.Ref]*eval.Value {
	entries, tables := map[config.Ref]map[string]*eval.Value{}, map[config.Ref]*eval.Value{}
	for _, claim := range p.Claims {
		if claim.Frozen.Name == "" {
			continue
		}
		if entries[claim.Frozen] == nil {
			entries[claim.Frozen] = map[string]*eval.Value{}
		}
		keyed, _ := claim.Key.Keys(scope, claim.Member)
		for i := 0; i < len(keyed); i += 2 {
			entries[claim.Frozen][keyed[i].Key.Text()] = eval.String(frozenKey(keyed[i].Key)).With(keyed[i].Sampled)
		}
	}
	for ref, table := range entries {
		tables[ref] = eval.Mapping(eval.Object, table)
	}
	return tables
}

func frozenKey(name addr.Key) string { return "the number of " + name.Text() }
