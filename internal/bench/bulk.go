//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// writeFleet makes 1,000 repositories of one root, of which r0* are 100.
func writeFleet(dir string, r root) error {
	template := filepath.Join(dir, "template")
	_, err := r.write(template)
	err = errors.Join(err, initRepository(template))
	for i := 0; i < 1000 && err == nil; i++ {
		err = os.CopyFS(filepath.Join(dir, fmt.Sprintf("r%03d", i)), os.DirFS(template))
	}
	return err
}

func bulkRun(dir, glob, says string, cores []string, flags ...string) command {
	args := []string{"taskset", "-c", strings.Join(cores, ","), "tfmod", "bulk", filepath.Join(dir, glob)}
	return command{dir: dir, args: append(args, flags...), says: says, outFlag: "--out"}
}

func fleetGrowth(command string, small, large cost) []figure {
	return []figure{
		ratio(command+" of 1,000 against 100 repositories", large.cpu, small.cpu, "s", 12),
		ratio("its peak memory, 1,000 against 100", large.mib, small.mib, "MiB", 1.25),
	}
}

func bulk(dir string) ([]figure, error) {
	cores, err := twoCores()
	if err = errors.Join(err, writeFleet(dir, single(few))); err != nil {
		return nil, err
	}
	const all = ": 1000 to migrate"
	costs, err := compare(*rounds, bulkRun(dir, "r0*", ": 100 to migrate", cores), bulkRun(dir, "r*", all, cores), bulkRun(dir, "r*", all, cores[:1]))
	if err != nil {
		return nil, err
	}
	speedup := ratio("its elapsed time on one core, against two", costs[2].seconds, costs[1].seconds, "s", 1.7)
	speedup.atLeast = true
	return append(fleetGrowth("`bulk`", costs[0], costs[1]), speedup), nil
}

// upgradedCaller has installed the re-keyed version of a module, while its state is that of the version before.
func upgradedCaller() root {
	const source = "git::https://example.com/team.git?ref=v2.0.0"
	r := localModules(1, 1)
	r.files = map[string]string{
		"main.tf":                         callOf("t0", source),
		".terraform/modules/modules.json": fmt.Sprintf(`{"Modules": [{"Key": "t0", "Source": %q, "Dir": ".terraform/modules/t0"}]}`, source),
		".terraform/modules/t0/main.tf": stringItems + `
resource "terraform_data" "user" {
  for_each         = toset(var.items)
  triggers_replace = each.value
}
`,
	}
	return r
}

func upgrade(dir string) ([]figure, error) {
	cores, err := twoCores()
	if err = errors.Join(err, writeFleet(dir, upgradedCaller())); err != nil {
		return nil, err
	}
	run := func(glob string, repositories int) command {
		return bulkRun(dir, glob, fmt.Sprintf(": %d to move.", repositories), cores, "--command", "moved")
	}
	costs, err := compare(*rounds, run("r0*", 100), run("r*", 1000))
	if err != nil {
		return nil, err
	}
	return fleetGrowth("`bulk --command moved`", costs[0], costs[1]), nil
}

func twoCores() ([]string, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 {
		return nil, errors.Join(errors.New("this needs two cores"), err)
	}
	var cores []string
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, strconv.Itoa(core))
		}
	}
	return cores, nil
}
