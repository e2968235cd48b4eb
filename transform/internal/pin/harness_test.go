package pin

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/tools/txtar"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// checkout is a root on disk, whose variables are lists of strings.
type checkout struct {
	*testing.T
	dir   string
	lists map[string][]string
}

// newCheckout unpacks a txtar archive whose comment is main.tf, and declares the variables.
func newCheckout(t *testing.T, src string, lists map[string][]string) *checkout {
	t.Helper()
	var variables strings.Builder
	for name := range lists {
		variables.WriteString("variable \"" + name + "\" {\n  type = list(string)\n}\n")
	}
	archive, dir := txtar.Parse([]byte(src)), t.TempDir()
	archive.Files = append(archive.Files, txtar.File{Name: "main.tf", Data: archive.Comment}, txtar.File{Name: "variables.tf", Data: []byte(variables.String())})
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &checkout{t, dir, maps.Clone(lists)}
}

func (c *checkout) request() Request {
	c.Helper()
	loader := new(config.Loader)
	tree, err := loader.Tree(c.dir, filepath.Join(c.dir, ".terraform"))
	if err != nil {
		c.Fatal(err)
	}
	inputs := eval.Options{Variables: map[string]cty.Value{}}
	for name, list := range c.lists {
		var items []cty.Value
		for _, item := range list {
			items = append(items, cty.StringVal(item))
		}
		inputs.Variables[name] = cty.TupleVal(items)
	}
	root := eval.New(tree, inputs).Root
	all := func(*config.Module, *config.Block) flow.Treatment { return flow.Followed }
	return Request{Loader: loader, Top: c.dir, Environments: []Environment{{Root: root, Inputs: inputs}}, Flow: flow.Follow([]*eval.Scope{root}, all)}
}

// pin writes the pins, and returns the refusals.
func (c *checkout) pin() string {
	c.Helper()
	result, err := Write(c.request())
	if err != nil {
		c.Fatal(err)
	}
	for path, src := range result.Files {
		if err := os.WriteFile(path, src, 0o600); err != nil {
			c.Fatal(err)
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(maps.Values(result.Refused))), "; ")
}

func (c *checkout) mustPin() {
	c.Helper()
	if refusals := c.pin(); refusals != "" {
		c.Fatalf("%s\n%s", refusals, c.text())
	}
}

func (c *checkout) text() string {
	c.Helper()
	src, err := os.ReadFile(filepath.Join(c.dir, "main.tf"))
	if err != nil {
		c.Fatal(err)
	}
	return string(src)
}

// stops is what plan gives for an instance that fails, or whose precondition does.
const stops = "stops the plan"

// plan gives the triggers_replace of each instance that has one: its text, or the instance that it is read from.
func (c *checkout) plan() map[string]string {
	c.Helper()
	planned := map[string]string{}
	for scope := range flow.Scopes(c.request().Environments[0].Root) {
		for _, block := range scope.Tree.Module.Ordered {
			expansion := scope.Expand(block.Addr)
			if expansion.Unknown != nil {
				planned[block.Addr.String()] = stops
			}
			for _, instance := range expansion.Instances {
				if block.Addr.Mode == addr.Module || block.Body.Attributes["triggers_replace"] == nil {
					continue
				}
				v := instance.Argument("triggers_replace")
				text, known := v.Text()
				switch {
				case v.Failed() || broken(instance) > 0:
					text = stops
				case !known:
					text = flow.Owner(v).Path().String()
				}
				planned[instance.Path().String()] = text
			}
		}
	}
	return planned
}
