package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// markers reads an item back through functions that a symbol cannot pass, such as templatefile. Each field of the
// item is a text that a function which loses anything would change. Where it comes out whole, the field stands there.
type markers struct {
	scope *eval.Scope
	text  string   // Stands on both sides of the number of a field.
	paths []string // Of the fields, by number.
}

// newMarkers makes them for the fields that a block reads, given its arguments for a symbolic item.
func (g *group) newMarkers(scope *eval.Scope, env *eval.Env) *markers {
	// It is longer than any name may be, so that it does not survive being cut to a limit.
	m := &markers{scope: scope, text: " Qq_.-/@*:" + strings.Repeat("z", 256) + "."}
	for _, name := range scope.Phantom(g.block.Addr).ArgumentNames() {
		m.paths = append(m.paths, pathsRead(probeArgument(env, g.block, name))...)
	}
	slices.Sort(m.paths)
	m.paths = slices.Compact(m.paths)
	switch {
	case g.refusesKeys(scope, strings.ToUpper):
		m.text = strings.ToLower(m.text)
	case g.refusesKeys(scope, strings.ToLower):
		m.text = strings.ToUpper(m.text)
	}
	return m
}

// item is nil if the block reads nothing of it.
func (m *markers) item() *eval.Value {
	u := &unifier{fields: map[string]*eval.Value{}}
	for i, path := range m.paths {
		u.fields[path] = eval.String(m.text + strconv.Itoa(i) + m.text)
	}
	return u.assemble("")
}

// symbolic turns each marker in a value into the symbol of its field.
func (m *markers) symbolic(v *eval.Value) *eval.Value {
	if v.Len() > 0 {
		items := make([]*eval.Value, v.Len())
		for i := range items {
			items[i] = m.symbolic(v.At(i))
		}
		return v.Rebuild(v.Keys(), items)
	}
	text, _ := v.Text()
	if !strings.Contains(text, m.text) || v.Has(eval.Secret) {
		return v
	}
	env := m.scope.Env()
	if decoded := decodeJSON(v); decoded != nil {
		return env.With("document", m.symbolic(decoded)).Eval(&hclsyntax.FunctionCallExpr{Name: "jsonencode", Args: []syntax.Expr{variable("document")}})
	}
	template := &hclsyntax.TemplateExpr{}
	for i, piece := range strings.Split(text, m.text) {
		if i%2 == 0 {
			template.Parts = append(template.Parts, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(piece)})
			continue
		}
		number, err := strconv.Atoi(piece)
		if err != nil || number < 0 || number >= len(m.paths) {
			return v
		}
		field := eval.Input(item)
		for _, name := range strings.Split(m.paths[number], separator)[1:] {
			field = field.Attr(name)
		}
		env, template.Parts = env.With("field"+piece, field), append(template.Parts, variable("field"+piece))
	}
	return env.Eval(template)
}

func variable(name string) syntax.Expr {
	return &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: name}}}
}

// refusesKeys reports whether a variable's validation would fail if an item had its key in another letter case.
func (g *group) refusesKeys(scope *eval.Scope, fold func(string) string) bool {
	i := slices.IndexFunc(g.instances, func(inst *instance) bool { return fold(inst.newKey.Text()) != inst.newKey.Text() })
	if i < 0 {
		return false
	}
	key := g.instances[i].newKey.Text()
	for _, ref := range scope.Tree.Module.Reach(g.block.Repeat().Expr) {
		for _, condition := range validations(scope.Tree.Module, ref) {
			folded := g.m.draft(scope, func(_ *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
				if leaf.Ref != ref {
					return v
				}
				return replaceText(v, key, fold(key))
			})
			valid, _ := scope.Eval(condition).Truth()
			if still, known := folded.Eval(condition).Truth(); valid && known && !still {
				return true
			}
		}
	}
	return false
}

func validations(module *config.Module, ref config.Ref) (conditions []syntax.Expr) {
	if ref.Kind != config.ToVariable || module.Variables[ref.Name] == nil {
		return nil
	}
	for _, block := range module.FileOf(module.Variables[ref.Name].Range).Body.Blocks {
		if block.Type != "variable" || block.Labels[0] != ref.Name {
			continue
		}
		for _, validation := range block.Body.Blocks {
			if condition := validation.Body.Attributes["condition"]; condition != nil {
				conditions = append(conditions, condition.Expr)
			}
		}
	}
	return conditions
}

func replaceText(v *eval.Value, old, text string) *eval.Value {
	if own, _ := v.Text(); v.IsString() && own == old {
		return eval.String(text)
	}
	return alter.Parts(v, func(part *eval.Value) *eval.Value { return replaceText(part, old, text) })
}
