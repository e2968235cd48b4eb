// Providertable makes the table of internal/provider by asking real providers, with no cloud.
// docs/providers.md says how to run it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var programName = regexp.MustCompile(`^terraform-provider-([a-z0-9]+)_v([0-9.]+)`)

func main() {
	output := flag.String("o", "", "update the table in this `file`, in place of printing lines")
	types := flag.String("types", "", "ask only about the types that match this `regexp`")
	verbose := flag.Bool("v", false, "log the arguments that get no answer, and the requests to the mock")
	flag.Parse()
	if *verbose {
		slog.SetLogLoggerLevel(slog.LevelDebug)
	}
	if err := run(flag.Args(), *types, *output); err != nil {
		fmt.Fprintln(os.Stderr, "providertable:", err)
		os.Exit(1)
	}
}

func run(programs []string, types, output string) error {
	if len(programs) == 0 {
		return errors.New("name the providers' programs, such as terraform-provider-aws_v6.46.0")
	}
	wanted, err := regexp.Compile(types)
	if err != nil {
		return err
	}
	server := httptest.NewServer(http.HandlerFunc(mock))
	defer server.Close()
	home, err := os.MkdirTemp("", "providertable")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()

	t := table{types: lines{}, versions: lines{}}
	if err := t.read(output); err != nil {
		return err
	}
	t.types.add(builtIn)
	for _, program := range programs {
		match := programName.FindStringSubmatch(filepath.Base(program))
		if match == nil {
			return fmt.Errorf("%s is not named terraform-provider-NAME_vVERSION", program)
		}
		c := &client{program: program, env: environment(server.URL, home), settings: "{}"}
		if block, ok := settings[match[1]]; ok {
			c.settings = strings.ReplaceAll(block, "MOCK", server.URL)
		}
		if err := describe(c, wanted, t.types); err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		t.versions.add(match[1] + " " + match[2])
	}
	if output == "" {
		fmt.Print(t.types)
		return nil
	}
	return t.write(output)
}

// describe adds the lines of one provider.
func describe(c *client, wanted *regexp.Regexp, types lines) error {
	defer c.stop()
	if err := c.start(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(c.schemas.ResourceSchemas)) {
		if wanted.MatchString(name) {
			p := &prober{provider: c, typeName: name, root: c.schemas.ResourceSchemas[name].Block.node("")}
			p.run()
			if c.process.Exited() {
				return fmt.Errorf("it ended at %s, and did not start again", name)
			}
			types.add(line(name, p.root, p))
			slog.Debug("done", "type", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.schemas.DataSourceSchemas)) {
		if wanted.MatchString(name) {
			types.add(line("data."+name, c.schemas.DataSourceSchemas[name].Block.node(""), nil))
		}
	}
	return nil
}
