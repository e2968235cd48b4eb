//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// root is a configuration of terraform_data, with the variables and the state of an apply.
type root struct {
	files map[string]string
	// items is the length of var.items, and item is the text of each.
	items     int
	item      func(i int) string
	resources func(add func(resource))
	// moves is how many a migration must find.
	moves int
}

// resource is a block in one module instance.
type resource struct {
	module, name string
	count        int  // 0 for a block that is not repeated.
	textKeys     bool // "0", and not 0.
	// arguments gives triggers_replace, and input unless that is "".
	arguments func(i int) (trigger, input string)
}

func nameOf(i int) string { return fmt.Sprintf("item-%05d", i*7919%100_000) }

func quotedName(i int) string { return strconv.Quote(nameOf(i)) }

func idOf(name string, i int) string { return fmt.Sprintf("%s-4000-8000-%012d", name, i) }

// writeFile streams, which keeps this process small.
func writeFile(path string, fill func(*bufio.Writer)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fill(out)
	return errors.Join(out.Flush(), file.Close())
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		if err := writeFile(filepath.Join(dir, name), func(out *bufio.Writer) { fmt.Fprint(out, text) }); err != nil {
			return err
		}
	}
	return nil
}

// write returns the dry run that migrates the root.
func (r root) write(dir string, flags ...string) (command, error) {
	err := errors.Join(writeFiles(dir, r.files), writeFile(filepath.Join(dir, "terraform.tfstate"), r.writeState))
	if r.items > 0 {
		err = errors.Join(err, writeFile(filepath.Join(dir, "terraform.tfvars"), r.writeVariables))
	}
	return dryRun(dir, r.moves, flags...), err
}

func dryRun(dir string, moves int, flags ...string) command {
	return command{dir: dir, args: append([]string{"tfmod", "migrate", "--no-engine"}, flags...), says: " " + thousands(moves) + " moves"}
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func (r root) writeVariables(out *bufio.Writer) {
	fmt.Fprintln(out, "items = [")
	for i := range r.items {
		fmt.Fprintf(out, "  %s,\n", r.item(i))
	}
	fmt.Fprintln(out, "]")
}

func (r root) writeState(out *bufio.Writer) {
	fmt.Fprint(out, `{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "generated", "outputs": {}, "resources": [`)
	separator := ""
	r.resources(func(each resource) {
		fmt.Fprintf(out, "%s\n    {", separator)
		if separator = ","; each.module != "" {
			fmt.Fprintf(out, `"module": %q, `, each.module)
		}
		fmt.Fprintf(out, `"mode": "managed", "type": "terraform_data", "name": %q, "provider": %q, "instances": [`, each.name, `provider["terraform.io/builtin/terraform"]`)
		for i := range max(each.count, 1) {
			if i > 0 {
				fmt.Fprint(out, ",")
			}
			each.writeObject(out, i)
		}
		fmt.Fprint(out, "]}")
	})
	fmt.Fprintln(out, "]}")
}

const object = `
        {%s
          "schema_version": 0,
          "attributes": {
            "id": %q,
            "input": %s,
            "output": %[3]s,
            "triggers_replace": %s
          },
          "sensitive_attributes": []
        }`

func (r resource) writeObject(out *bufio.Writer, i int) {
	key := ""
	switch {
	case r.textKeys:
		key = fmt.Sprintf(`"index_key": "%d",`, i)
	case r.count > 0:
		key = fmt.Sprintf(`"index_key": %d,`, i)
	}
	trigger, input := r.arguments(i)
	id := idOf(r.module+r.name, i)
	fmt.Fprintf(out, object, key, id, dynamic(input), dynamic(trigger))
}

func dynamic(text string) string {
	if text == "" {
		return "null"
	}
	return `{"value": "` + text + `", "type": "string"}`
}
