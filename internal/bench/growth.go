//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// growth is one way in which an input grows. It is measured at two sizes, to find work that grows faster.
type growth struct {
	name, what string
	small      int
	bound      float64
	write      func(dir string, n int) (command, error)
}

// Linear work gives about 10, and quadratic work 100.
const (
	linear = 13
	// Sorting, and a heap that outgrows the processor's caches, add to the cost of 10,000 instances.
	nearlyLinear = 20
)

var growths = []growth{
	{"local-modules", "local modules that one root calls", 150, linear, oneRoot(func(n int) root { return localModules(n, 1) })},
	{"reused-modules", "calls of modules that are each called ten times", 150, linear, oneRoot(func(n int) root { return localModules(n/10, 10) })},
	{"blocks", "positional blocks in one module", 150, linear, oneRoot(blocks)},
	{"calls", "calls of one module", 150, linear, oneRoot(func(n int) root { return localModules(1, n) })},
	{"roots", "roots that share one module", 150, linear, sharingRoots},
	{"readers", "readers of one block", 150, linear, oneRoot(readers)},
	{"references", "references in one expression", 150, linear, oneRoot(references)},
	{"families", "families in one root", 50, linear, oneRoot(families)},
	{"pinned", "instances with `--pin`", 1000, linear, func(dir string, n int) (command, error) { return subnets(n).write(dir, "--pin") }},
	{"edited", "instances, after their list was edited", 1000, nearlyLinear, oneRoot(edited)},
	{"objects", "instances over objects", 1000, nearlyLinear, oneRoot(objects)},
	{"index-keyed", "instances of index-keyed `for_each`", 1000, nearlyLinear, oneRoot(indexKeyed)},
	{"module-instances", "module instances with a block each", 500, nearlyLinear, oneRoot(modules)},
}

func oneRoot(generate func(n int) root) func(string, int) (command, error) {
	return func(dir string, n int) (command, error) { return generate(n).write(dir) }
}

func (g growth) measure(dir string) ([]figure, error) {
	small, large, err := tenfold(dir, g.small, g.write)
	f := ratio(fmt.Sprintf("%s against %s %s", thousands(10*g.small), thousands(g.small), g.what), large.cpu, small.cpu, "s", g.bound)
	f.from += fmt.Sprintf("; %.0f MiB", large.mib)
	return []figure{f}, err
}

const few = 3

var fewItems = fmt.Sprintf("[%s, %s, %s]", quotedName(0), quotedName(1), quotedName(2))

const teamModule = stringItems + oneBlock + `
output "ids" {
  value = terraform_data.user[*].id
}
`

func callOf(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n  items  = %s\n}\n\n", name, source, fewItems)
}

// localModules has a root that calls each of some modules a number of times.
func localModules(modules, calls int) root {
	r := root{files: map[string]string{}, moves: few * modules * calls}
	var main strings.Builder
	for m := range modules {
		r.files[fmt.Sprintf("teams/t%d/main.tf", m)] = teamModule
		for c := range calls {
			main.WriteString(callOf(fmt.Sprintf("t%d", m*calls+c), fmt.Sprintf("./teams/t%d", m)))
		}
	}
	r.files["main.tf"] = main.String()
	r.resources = func(add func(resource)) {
		for call := range modules * calls {
			add(resource{module: fmt.Sprintf("module.t%d", call), name: "user", count: few, arguments: named})
		}
	}
	return r
}

func sharingRoots(dir string, n int) (command, error) {
	caller := localModules(1, 1)
	caller.files = map[string]string{"main.tf": callOf("t0", "../../team")}
	for i := range n {
		if _, err := caller.write(filepath.Join(dir, "roots", stackName(i))); err != nil {
			return command{}, err
		}
	}
	return dryRun(dir, few*n), writeFiles(dir, map[string]string{"team/main.tf": teamModule})
}

// blocks has n blocks in one file, each over a list of its own.
func blocks(n int) root {
	var main strings.Builder
	for b := range n {
		main.WriteString(suffixed(fmt.Sprintf("variable \"items\" {\n  default = %s\n}\n%s\n", fewItems, oneBlock), fmt.Sprint("_", b)))
	}
	return root{files: map[string]string{"main.tf": main.String()}, moves: few * n, resources: func(add func(resource)) {
		for b := range n {
			add(resource{name: fmt.Sprint("user_", b), count: few, arguments: named})
		}
	}}
}

// readers has n resources, of which each reads one block by position and as a whole.
func readers(n int) root {
	r := single(few)
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `resource "terraform_data" "reader_%d" {
  triggers_replace = terraform_data.user[%d].id
  input            = join(",", terraform_data.user[*].triggers_replace)
}

`, i, i%few)
	}
	r.files["readers.tf"] = text.String()
	users := r.resources
	r.resources = func(add func(resource)) {
		users(add)
		for i := range n {
			add(resource{name: fmt.Sprint("reader_", i), arguments: func(int) (string, string) {
				return idOf("user", i%few), nameOf(0) + "," + nameOf(1) + "," + nameOf(2)
			}})
		}
	}
	return r
}

// references has one output that reads a block n times.
func references(n int) root {
	r := single(few)
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "    \"%d\" = %s\n", i, []string{"terraform_data.user[*].id", "terraform_data.user[1].id"}[i%2])
	}
	r.files["outputs.tf"] = "output \"all\" {\n  value = {\n" + text.String() + "  }\n}\n"
	return r
}

// subnets has a position that is data twice over: as a number, and as a pick from a shorter list.
func subnets(n int) root {
	r := single(n)
	r.files["main.tf"] = stringItems + `
variable "zones" {
  default = ["a", "b", "c"]
}

resource "terraform_data" "user" {
  count            = length(var.items)
  triggers_replace = "${var.items[count.index]} ${element(var.zones, count.index)}"
  input            = cidrsubnet("10.0.0.0/8", 16, count.index)
}
`
	r.resources = func(add func(resource)) {
		add(resource{name: "user", count: n, arguments: func(i int) (string, string) {
			return fmt.Sprintf("%s %c", nameOf(i), 'a'+i%3), fmt.Sprintf("10.%d.%d.0/24", i/256, i%256)
		}})
	}
	return r
}
