package rule

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// shareInstances writes the loop over a block once, where several readers need it, or a loop reads each instance several times.
//
//	INSTANCES[*].id, INSTANCES[*].id                         →  local.subnet_ids, local.subnet_ids
//	INSTANCES[*].id, INSTANCES[*].arn, INSTANCES[*].cidr     →  local.subnets[*].id, local.subnets[*].arn, …
//
// Data sources are not among the readers: they wait for the blocks that they name, and not for those behind a local.
func shareInstances(d *Draft) {
	readers, attributes := map[*Local]int{}, map[*Local]map[string]int{}
	d.eachReader(func(l listing) hclgen.Expr {
		if attributes[l.Local] == nil {
			attributes[l.Local] = map[string]int{}
		}
		readers[l.Local]++
		attributes[l.Local][l.attribute()]++
		return nil
	})
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		if loop, ok := e.(*hclsyntax.ForExpr); ok && d.instancesIn(loop.CollExpr) != nil && usesOf(loop) > 1 {
			readers[d.instancesIn(loop.CollExpr)] += 2
		}
		return nil
	})
	shared := map[*Local]*Local{}
	d.eachReader(func(l listing) hclgen.Expr {
		name := l.attribute()
		alike := name != "" && len(attributes[l.Local]) == 1
		if readers[l.Local] < 2 || readers[l.Local] == 2 && !alike {
			return nil
		}
		if shared[l.Local] == nil {
			shared[l.Local] = &Local{Block: l.Block, Names: l.Names, Value: l.Value}
			if alike {
				shared[l.Local].Names, shared[l.Local].Value = NamesOf(l.Block, hclgen.Plural(name)), l.loop()
			}
			d.Add(shared[l.Local])
		}
		if alike || l.splat == nil {
			return shared[l.Local].Reference()
		}
		return hclgen.With(l.splat, shared[l.Local].Reference(), l.splat.Each)
	})
}

// usesOf counts how often a loop reads its item.
func usesOf(loop *hclsyntax.ForExpr) (n int) {
	for _, part := range syntax.Children(loop)[1:] {
		syntax.Free(part, nil, func(reference *hclsyntax.ScopeTraversalExpr) {
			if reference.Traversal.RootName() == loop.ValVar {
				n++
			}
		})
	}
	return n
}

// eachReader offers each reference to all instances of a block, with the splat that it is the source of.
func (d *Draft) eachReader(change func(listing) hclgen.Expr) {
	for _, a := range d.Attributes {
		if a.In.Type == "data" || a.In.Type == "check" || a.File.Test {
			continue
		}
		visit := func(e hclgen.Expr, _ syntax.Names) hclgen.Expr {
			l, ok := d.listingOf(e)
			if !ok || l.Block.Loop != nil {
				l = listing{Local: d.instancesIn(e)}
			}
			if l.Local == nil || e != syntax.Bare(e) {
				return nil
			}
			return cmp.Or(change(l), e)
		}
		a.Value = hclgen.Replace(a.Value, nil, visit)
	}
}

// attribute is the name that the splat takes of each instance, if it takes no more; or "".
func (l listing) attribute() string {
	if steps := syntax.Traversal(hclgen.Apply(l.splat, hclgen.Name(shape.Item))); len(steps) == 2 {
		if step, ok := steps[1].(hcl.TraverseAttr); ok {
			return step.Name
		}
	}
	return ""
}
