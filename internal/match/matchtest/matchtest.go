// Package matchtest stands in for an apply and for the migration, so that matching can be tested without either.
package matchtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Write puts files in a new folder.
func Write(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	check(tb, err)
	for name, content := range files {
		path := filepath.Join(dir, name)
		check(tb, os.MkdirAll(filepath.Dir(path), 0o777))
		check(tb, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

// Load reads a root made of the files.
func Load(tb testing.TB, files map[string]string) *config.Tree {
	tb.Helper()
	dir := Write(tb, files)
	tree, err := new(config.Loader).Tree(dir, filepath.Join(dir, ".terraform"))
	check(tb, err)
	return tree
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Variables reads an object expression.
func Variables(tb testing.TB, text string) map[string]cty.Value {
	tb.Helper()
	v, diags := parse(tb, text).Value(nil)
	if diags.HasErrors() {
		tb.Fatal(diags)
	}
	return v.AsValueMap()
}

func parse(tb testing.TB, text string) syntax.Expr {
	tb.Helper()
	snippet, err := syntax.Parse(text)
	check(tb, err)
	return snippet.Expr
}

// Apply gives the state that an apply from nothing would: each object has its arguments and an id of its own.
func Apply(tb testing.TB, root *config.Tree, variables map[string]cty.Value) []byte {
	tb.Helper()
	texts, objects := map[*eval.Instance]string{}, map[*eval.Instance]*state.Object{}
	resource := func(instance *eval.Instance) string {
		if texts[instance] == "" {
			attributes := map[string]cty.Value{}
			for _, name := range instance.ArgumentNames() {
				attributes[name] = instance.Argument(name).Cty()
			}
			attributes["id"] = cty.StringVal(fmt.Sprintf("i-%09d", 100_000_007*(len(texts)+1)%999_999_937))
			texts[instance] = encode(tb, instance, attributes)
		}
		return texts[instance]
	}
	world := eval.New(root, eval.Options{Variables: variables, WithState: true, Objects: func(instance *eval.Instance) *state.Object {
		if objects[instance] == nil {
			objects[instance] = Parse(tb, document([]byte(resource(instance)))).Resources[0].Objects[0]
		}
		return objects[instance]
	}})
	var resources []byte
	for t := range root.All() {
		scopes, _ := world.Scopes(t)
		for _, scope := range scopes {
			for _, block := range t.Module.Ordered {
				for _, instance := range scope.Expand(block.Addr).Instances {
					if block.Addr.Mode != addr.Module {
						resources = append(append(resources, ','), resource(instance)...)
					}
				}
			}
		}
	}
	return document(resources[1:])
}

func document(resources []byte) []byte {
	return fmt.Appendf(nil, `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"test","resources":[%s]}`, resources)
}

func encode(tb testing.TB, instance *eval.Instance, attributes map[string]cty.Value) string {
	values, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(attributes)}.MarshalJSON()
	check(tb, err)
	block, mode, key := instance.Block.Addr, "managed", ""
	if block.Mode == addr.Data {
		mode = "data"
	}
	quote := func(text string) []byte { quoted, _ := json.Marshal(text); return quoted }
	if instance.Key.IsString() {
		key = fmt.Sprintf(`"index_key":%s,`, quote(instance.Key.Text()))
	} else if !instance.Key.IsZero() {
		key = fmt.Sprintf(`"index_key":%s,`, instance.Key.Text())
	}
	return fmt.Sprintf(`{"module":%s,"mode":%q,"type":%q,"name":%q,"instances":[{%s"attributes":%s}]}`,
		quote(instance.Scope.Path.String()), mode, block.Type, block.Name, key, values)
}

// Parse reads a state.
func Parse(tb testing.TB, src []byte) *state.State {
	tb.Helper()
	s, err := state.Parse("state", src)
	check(tb, err)
	return s
}

// Rekeys describes each block with `count = length(var.items)` as one family, which
// reads its item as var.items[count.index]. The key is an expression of `item`.
func Rekeys(tb testing.TB, root *config.Tree, variables map[string]cty.Value, key string) map[*config.Block]*match.Rekey {
	tb.Helper()
	world, keyExpr, items := eval.New(root, eval.Options{Variables: variables}), parse(tb, key), parse(tb, "var.items")
	use, _ := syntax.Atom(parse(tb, "var.items[count.index]"))
	rekey := &match.Rekey{
		KeyOf: func(scope *eval.Scope, item *eval.Value) (addr.Key, bool) {
			text, ok := scope.Env().With("item", item).Eval(keyExpr).Text()
			return addr.StringKey(text), ok
		},
		Probe: func(scope *eval.Scope, item *eval.Value) (eval.Env, bool) {
			return eval.Env{Scope: scope.Assume(map[string]*eval.Value{use: item}), Index: eval.Input("the position")}, true
		},
	}
	rekey.Keys = func(path addr.Path) map[addr.Key]addr.Key {
		scope, keys := world.Root, map[addr.Key]addr.Key{}
		if len(path) > 0 {
			scope = world.Find(path).Module()
		}
		for i, item := range scope.Eval(items).Items() {
			keys[addr.IntKey(i)], _ = rekey.KeyOf(scope, item)
		}
		return keys
	}
	rekeys := map[*config.Block]*match.Rekey{}
	for t := range root.All() {
		for _, block := range t.Module.Ordered {
			if _, kept := block.Silenced(); !kept && block.Count != nil && t.Module.Text(block.Count.Expr) == "length(var.items)" {
				rekeys[block] = rekey
			}
		}
	}
	return rekeys
}
