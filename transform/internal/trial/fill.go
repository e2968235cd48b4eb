package trial

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/bridge"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Supplied puts samples in place of the inputs that were not given, also in the modules below.
func Supplied(scope *eval.Scope) *eval.Scope {
	// A list of ids has no length while the input that counts them is missing, so the caller needs samples first.
	if call := scope.Call; call != nil && awaitsApply(scope) {
		if again := Supplied(call.Scope).Expand(call.Block.Addr).Instance(call.Key); again != nil {
			scope = again.Module()
		}
	}
	return scope.ForkTree(filler{used: usages{}}.alter)
}

// awaitsApply reports whether the whole of a list that a module is given is unknown until apply, and is no plain attribute.
func awaitsApply(scope *eval.Scope) bool {
	for name, variable := range scope.Tree.Module.Variables {
		if t, _ := variable.Type(); !t.IsPrimitiveType() {
			if v := scope.Value(config.Ref{Kind: config.ToVariable, Name: name}); v.Kind() == eval.Symbol && v.Op() != eval.OpGet && v.Why().UntilApply {
				return true
			}
		}
	}
	return false
}

// Filled is a short form of the real inputs, with samples also in place of empty collections,
// and with conditions, named by their syntax.Atom, assumed.
func Filled(scope *eval.Scope, conditions map[string]bool) *eval.Scope {
	return scope.Fork(alter.Chain(shorten, filler{empties: true, assumed: conditions}.alter), assume(conditions))
}

func assume(conditions map[string]bool) map[string]*eval.Value {
	if len(conditions) == 0 {
		return nil
	}
	assumed := map[string]*eval.Value{}
	for text, truth := range conditions {
		assumed[text] = eval.Bool(truth)
	}
	return assumed
}

// IsInput reports whether a leaf can have another value without the module's own logic being contradicted.
func IsInput(scope *eval.Scope, leaf eval.Leaf) bool {
	switch leaf.Ref.Kind {
	case config.ToLocal:
		local := scope.Tree.Module.Locals[leaf.Ref.Name]
		return local == nil || isConstructor(local.Expr) || !syntax.Contains(local.Expr, func(e syntax.Expr) bool {
			ref, _ := config.RefOf(syntax.Traversal(e))
			return ref.Kind == config.ToVariable || ref.Kind == config.ToLocal || scope.Tree.Module.Blocks[ref.Block] != nil
		})
	case config.ToBlock:
		if child := scope.Tree.Child(leaf.Ref.Block); child != nil && bridge.IsPaired(child.Module, leaf.Attribute) {
			return false
		}
		return leaf.Ref.Block.Mode != addr.Managed
	default:
		return true
	}
}

type filler struct {
	empties bool
	assumed map[string]bool
	// used is nil if types alone decide.
	used usages
}

func (f filler) alter(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
	if !IsInput(scope, leaf) || leaf.Ref.Kind == config.ToLocal && !v.Known() {
		return v
	}
	t, name := cty.DynamicPseudoType, leaf.Ref.Name+leaf.Ref.Block.Name+leaf.Attribute
	if operands := v.Operands(); len(operands) > 0 && operands[0].Kind() == eval.Whole {
		name += operands[0].Instance().Key.Text()
	}
	if variable := scope.Tree.Module.Variables[leaf.Ref.Name]; leaf.Ref.Kind == config.ToVariable && variable != nil {
		t, _ = variable.Type()
	}
	// A caller that only hands an input on has made up a string for it.
	if f.used != nil && (!v.Known() || v.IsString() && v.Has(eval.Sampled)) && (t == cty.String || t == cty.DynamicPseudoType) {
		if used := f.used.of(scope.Tree.Module).types[leaf]; used == cty.Number || used == cty.Bool {
			if t = used; v.Known() {
				v = eval.Input(name).With(v.Marks())
			}
		}
	}
	if f.isAssumedSet(leaf, v) {
		v = eval.Input(name).With(v.Marks())
	}
	return f.fill(v, t, name).With(v.Marks())
}

// isAssumedSet reports whether a variable is null or "", though a condition that is assumed says that it is not.
func (f filler) isAssumedSet(leaf eval.Leaf, v *eval.Value) bool {
	text, _ := v.Text()
	if len(f.assumed) == 0 || leaf.Ref.Kind != config.ToVariable || v.Kind() != eval.Null && (!v.IsString() || text != "") {
		return false
	}
	unset := hclgen.Null()
	if v.IsString() {
		unset = hclgen.String("")
	}
	atom, _ := syntax.Atom(hclgen.Binary(hclgen.Declared(leaf.Ref), hclsyntax.OpEqual, unset))
	truth, assumed := f.assumed[atom]
	return assumed && !truth
}

// sampleCount is below the length of a sample list, which it may have to index.
const sampleCount = 2

func (f filler) fill(v *eval.Value, t cty.Type, name string) *eval.Value {
	missing := v.Kind() >= eval.Symbol && !v.Why().UntilApply
	empty := f.empties && (v.IsSequence() || v.IsMapping()) && v.Len() == 0
	switch {
	case v.Known() && !f.empties:
		return v // Copying it would multiply the parts that it shares.
	case missing && t == cty.Number:
		return eval.Int(sampleCount)
	case f.empties && isZero(v):
		return eval.Int(1) // It may be the number of items to take.
	case empty && t == cty.DynamicPseudoType && v.IsSequence():
		return eval.SampleOf(cty.List(t), name)
	case empty && t == cty.DynamicPseudoType:
		return eval.SampleOf(cty.Map(t), name)
	case missing, empty, f.empties && v.Kind() == eval.Null && !t.IsPrimitiveType():
		return eval.SampleOf(t, name)
	case !v.Known() && (v.Kind() == eval.Tuple || v.Kind() == eval.List || v.Kind() == eval.Map):
		items := make([]*eval.Value, v.Len())
		element := cty.DynamicPseudoType
		if t.IsCollectionType() {
			element = t.ElementType()
		}
		for i := range items {
			items[i] = filler{}.fill(v.Parts()[i], element, name+"-"+strconv.Itoa(i))
		}
		return v.Rebuild(v.Keys(), items)
	case v.Kind() == eval.Object:
		fields := make([]*eval.Value, v.Len())
		for i, key := range v.Keys() {
			fieldType := cty.DynamicPseudoType
			if t.IsObjectType() && t.HasAttribute(key) {
				fieldType = t.AttributeType(key)
			}
			fields[i] = f.fill(v.Parts()[i], fieldType, name+"-"+key)
		}
		return v.Rebuild(v.Keys(), fields)
	}
	return v
}

func isZero(v *eval.Value) bool {
	n, ok := v.Int()
	return ok && n == 0
}
