//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func ratio(what string, a, b float64, unit string, bound float64) figure {
	return figure{what: what, from: fmt.Sprintf("%.3g %s / %.3g %[2]s", a, unit, b), value: a / b, bound: bound, unit: "×"}
}

func againstPlan(dir string) ([]figure, error) {
	plain, err := againstPlanOf(single(1000), filepath.Join(dir, "plain"), "`migrate` of 1,000 instances, against `tofu plan -refresh=false`", 0.1)
	if err != nil {
		return nil, err
	}
	pinned, err := againstPlanOf(subnets(1000), filepath.Join(dir, "pinned"), "`migrate --pin` of 1,000 instances, against their plan", 0.2, "--pin")
	return []figure{plain, pinned}, err
}

func againstPlanOf(r root, dir, what string, bound float64, flags ...string) (figure, error) {
	migrate, err := r.write(dir, flags...)
	if err != nil {
		return figure{}, err
	}
	// A plan without changes also shows that the generated state is a true one.
	plan := command{dir: dir, args: []string{"tofu", "plan", "-refresh=false", "-no-color"}, says: "No changes."}
	costs, err := compare(*rounds, migrate, plan)
	if err != nil {
		return figure{}, err
	}
	return ratio(what, costs[0].cpu, costs[1].cpu, "s", bound), nil
}

// tenfold measures an input at size n and at ten times that.
func tenfold(dir string, n int, write func(dir string, n int) (command, error)) (small, large cost, err error) {
	first, firstErr := write(filepath.Join(dir, "small"), n)
	second, secondErr := write(filepath.Join(dir, "large"), 10*n)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return small, large, err
	}
	costs, err := compare(*rounds, first, second)
	if err != nil {
		return small, large, err
	}
	return costs[0], costs[1], nil
}

func family(dir string) ([]figure, error) {
	small, large, err := tenfold(dir, 1000, oneRoot(chained))
	return []figure{
		ratio("10,000 against 1,000 instances in each of three chained blocks", large.cpu, small.cpu, "s", 12),
		{what: "its peak memory at 10,000", from: fmt.Sprintf("%.0f MiB at 1,000", small.mib), value: large.mib, bound: 200, unit: " MiB"},
	}, err
}

func scan(dir string) ([]figure, error) {
	if err := errors.Join(writeTree(dir), initRepository(dir)); err != nil {
		return nil, err
	}
	what := fmt.Sprintf("`scan` of %s modules, against only parsing them", thousands(treeRoots*(1+len(treeModules))))
	apart, err := againstParsing(dir, what, 1.5)
	if err == nil {
		err = joinTree(dir)
	}
	if err != nil {
		return nil, err
	}
	joined, err := againstParsing(dir, "the same when all its roots share a module", 1.5)
	return []figure{apart, joined}, err
}

func againstParsing(dir, what string, bound float64) (figure, error) {
	self, err := os.Executable()
	if err != nil {
		return figure{}, err
	}
	costs, err := compare(*rounds,
		command{dir: dir, args: []string{"tfmod", "scan"}, status: 2, says: fmt.Sprintf("%d positional blocks", 3*treeRoots/positionalEvery)},
		command{dir: dir, args: []string{self, "-parse", "."}})
	if err != nil {
		return figure{}, err
	}
	f := ratio(what, costs[0].cpu, costs[1].cpu, "s", bound)
	f.from += fmt.Sprintf("; %.1f cores busy, %.0f MiB", costs[0].cpu/costs[0].seconds, costs[0].mib)
	return f, nil
}

func initRepository(dir string) error {
	_, err := command{dir: dir, args: []string{"git", "init", "--template="}}.measure()
	return err
}

const archive = `
resource "terraform_data" "archive_NAME" {
  count = 1000
  input = file("document.txt")
}
`

// largeState has a small family among 100,000 replicas of 2 kB.
func largeState(dir string) ([]figure, error) {
	const blocks, each = 100, 1000
	r := chained(20)
	few, document := r.resources, strings.Repeat("0123456789", 85)
	r.files["document.txt"] = document
	for b := range blocks {
		r.files["archives.tf"] += forEach(archive, strconv.Itoa(b))
	}
	r.resources = func(add func(resource)) {
		few(add)
		for b := range blocks {
			add(resource{name: fmt.Sprint("archive_", b), count: each, arguments: func(int) (string, string) { return "", document }})
		}
	}
	migrate, err := r.write(dir)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(filepath.Join(dir, "terraform.tfstate"))
	if err != nil {
		return nil, err
	}
	costs, err := compare(*rounds, migrate)
	if err != nil {
		return nil, err
	}
	f := ratio(fmt.Sprintf("peak memory with a state of %d MB, against its size", info.Size()/1e6), costs[0].mib, float64(info.Size())/(1<<20), "MiB", 2)
	f.from += fmt.Sprintf("; %.2g s", costs[0].seconds)
	return []figure{f}, nil
}
