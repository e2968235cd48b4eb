package match

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

// origin is what the value of an argument comes from, and so what it says about an object.
type origin uint8

const (
	fromKey      origin = 1 << iota // It carries the item's key.
	fromSibling                     // It is stored in the object that another block has for the item.
	fromItem                        // Another field of the item.
	fromParallel                    // Another list, read at the same position.
	fromPosition                    // The position itself.
	fromBoth                        // The item and the position together.
	fixed                           // The same for every instance.

	ofItem  = fromKey | fromSibling | fromItem
	varying = ofItem | fromParallel
)

// claim is one value that the object of an instance should have.
type claim struct {
	at           path
	exact, loose uint64
	text         string
	origin       origin
	probe        *eval.Value // The symbolic value that made it, if one is known.
	// carries is set if the text holds the key, whatever else it comes from.
	carries bool
	// whole is set if it holds all of the key, and not one part of a composite.
	whole bool
	// beside is set if it shares a list with the key. Out of order, only the whole list tells which is which.
	beside bool
	// inPlace is set if the argument can change in place, and verbatim if state holds it as it was given.
	inPlace, verbatim bool
}

// want is an argument that is an attribute of an instance whose object is not known yet.
type want struct {
	argument string
	at       path
	instance *eval.Instance
	name     string
}

// row is what one instance says about its object.
type row struct {
	claims []claim
	wants  []want
	blanks []path // Where it has an empty text.
}

// reader makes the rows of one group.
type reader struct {
	g       *group
	origins map[*eval.Value]origin
	probes  map[*config.Block]map[string]*eval.Value
	// arguments lists what must be read from the objects of each block.
	arguments map[addr.Block][]string
}

func (r *reader) row(instance *eval.Instance, probe func() *eval.Scope, env *eval.Env) row {
	var result row
	switch {
	case instance.Block.Addr.Mode != addr.Module:
		r.resource(&result, path{}, instance, instance.Key, env)
	case instance.Module() != nil:
		r.module(&result, path{}, r.g.m.draft(instance.Module(), nil), instance.Key, probe)
	default:
		r.unloaded(&result, instance, env)
	}
	return result
}

func (r *reader) resource(result *row, at path, instance *eval.Instance, key addr.Key, env *eval.Env) {
	block := instance.Block
	for _, name := range r.argumentsOf(instance) {
		v := instance.Argument(name)
		if parts, _ := block.Ignores(name); parts != nil {
			v = without(v, parts)
		}
		before := len(result.claims)
		flatten(at.field(name), v, r.probe(block, name, env), func(at path, v, probe *eval.Value) {
			if operands := v.Operands(); v.Op() == eval.OpGet && operands[0].Kind() == eval.Whole && block == r.g.block {
				attribute, _ := operands[1].Text()
				result.wants = append(result.wants, want{name, at, operands[0].Instance(), attribute})
			}
			result.add(at, v, probe, r.origin(v, probe, key))
		})
		inPlace := instance.Scope.Tree.Module.Providers.EffectOf(block.Addr.Type, name) == provider.InPlace
		for i := before; i < len(result.claims); i++ {
			result.claims[i].inPlace, result.claims[i].verbatim = inPlace, provider.Verbatim(block.Addr.Type)
		}
	}
}

func (w *row) add(at path, v, probe *eval.Value, from origin) {
	if text, ok := v.Text(); ok && text != "" {
		exact, loose := at.features(text)
		w.claims = append(w.claims, claim{at: at, exact: exact, loose: loose, text: text, origin: from, probe: probe})
	} else if ok {
		w.blanks = append(w.blanks, at)
	}
}

// module claims for a module instance what all the resources in it claim.
func (r *reader) module(result *row, at path, scope *eval.Scope, key addr.Key, probe func() *eval.Scope) {
	for _, block := range scope.Tree.Module.Ordered {
		if block.Addr.Mode == addr.Ephemeral {
			continue
		}
		var env *eval.Env
		if r.probes[block] == nil && block.Addr.Mode != addr.Module && probe() != nil {
			env = new(probe().Phantom(block.Addr).Env())
		}
		x, within := scope.Expand(block.Addr), at.field(block.Addr.String())
		for _, instance := range x.Instances {
			if instance.Key.IsString() && !positional(x) {
				result.add(within.names(), eval.String(instance.Key.Text()), nil, fromItem)
			}
			inner := within.keyed(position(instance.Key))
			if block.Addr.Mode != addr.Module {
				r.resource(result, inner, instance, key, env)
			} else if instance.Module() != nil {
				r.module(result, inner, instance.Module(), key, func() *eval.Scope {
					if probe() == nil {
						return nil
					}
					return probe().Phantom(block.Addr).Module()
				})
			}
		}
	}
}

// unloaded claims for a module that is not installed that its inputs turn up somewhere inside.
func (r *reader) unloaded(result *row, instance *eval.Instance, env *eval.Env) {
	for _, name := range instance.ArgumentNames() {
		flatten(path{}, instance.Argument(name), r.probe(instance.Block, name, env), func(at path, v, probe *eval.Value) {
			before := len(result.claims)
			if result.add(anywhere, v, probe, r.origin(v, probe, instance.Key)); len(result.claims) > before {
				result.claims[before].at.exact = eval.Mix(hash(name), at.exact)
			}
		})
	}
}

var anywhere = path{}.field("\x00anywhere")

func (r *reader) argumentsOf(instance *eval.Instance) []string {
	block := instance.Block
	if r.probes[block] == nil {
		r.probes[block] = map[string]*eval.Value{}
		// Blocks of one name in different modules share a list: an argument too many does no harm.
		for _, name := range comparedArguments(instance) {
			r.probes[block][name] = nil
			if !slices.Contains(r.arguments[block.Addr], name) {
				r.arguments[block.Addr] = append(r.arguments[block.Addr], name)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.arguments[block.Addr]), func(name string) bool {
		_, compared := r.probes[block][name]
		return !compared || block == r.g.block && !repeats(block.Body, name)
	})
}

// comparedArguments leaves out what ignore_changes lets differ: it may be that of an item that is long gone.
func comparedArguments(instance *eval.Instance) []string {
	return slices.DeleteFunc(instance.ArgumentNames(), func(name string) bool {
		parts, ignored := instance.Block.Ignores(name)
		return ignored && parts == nil
	})
}

func (r *reader) probe(block *config.Block, name string, env *eval.Env) *eval.Value {
	if r.probes[block] == nil {
		r.probes[block] = map[string]*eval.Value{}
	}
	if r.probes[block][name] == nil && env != nil {
		r.probes[block][name] = probeArgument(env, block, name)
	}
	return r.probes[block][name]
}

// repeats reports whether an argument can differ between the instances of its block.
func repeats(body *hclsyntax.Body, name string) bool {
	if attribute := body.Attributes[name]; attribute != nil {
		return syntax.Uses(attribute.Expr, "count", "each")
	}
	return slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		return config.NestedType(block) == name && slices.ContainsFunc(syntax.Arguments(block.Body), func(s syntax.Argument) bool { return syntax.Uses(s.Expr, "count", "each") })
	})
}

// without drops the named fields of a map. Of anything else nothing is left.
func without(v *eval.Value, names []string) *eval.Value {
	return eval.Mapping(eval.Object, alter.Fields(v, names...))
}
