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

func ratio(what string, a, b float64, unit string, bound float64) figure {
	return figure{what: what, from: fmt.Sprintf("%.3g %s / %.3g %[2]s", a, unit, b), value: a / b, bound: bound, unit: "×"}
}

func againstPlan(dir string) ([]figure, error) {
	migrate, err := single(1000).write(dir)
	if err != nil {
		return nil, err
	}
	// A plan without changes also shows that the generated state is a true one.
	plan := command{dir: dir, args: []string{"tofu", "plan", "-refresh=false", "-no-color"}, says: "No changes."}
	costs, err := compare(*rounds, migrate, plan)
	if err != nil {
		return nil, err
	}
	return []figure{ratio("`migrate` of 1,000 instances, against `tofu plan -refresh=false`", costs[0].seconds, costs[1].seconds, "s", 0.2)}, nil
}

// tenfold measures a root at size n and at ten times that.
func tenfold(dir string, n int, generate func(int) root) (small, large cost, err error) {
	first, firstErr := generate(n).write(filepath.Join(dir, "small"))
	second, secondErr := generate(10 * n).write(filepath.Join(dir, "large"))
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
	small, large, err := tenfold(dir, 1000, chained)
	return []figure{
		ratio("`migrate` of three chained blocks, 10,000 against 1,000 instances each", large.seconds, small.seconds, "s", 12),
		{what: "its peak memory at 10,000", from: fmt.Sprintf("%.0f MiB at 1,000", small.mib), value: large.mib, bound: 200, unit: " MiB"},
	}, err
}

// growth has a bound that only tells linear work from quadratic, which would give 100.
func (s shape) growth(dir string) ([]figure, error) {
	small, large, err := tenfold(dir, s.small, s.root)
	f := ratio(fmt.Sprintf("CPU time for %s, %s against %s", s.what, thousands(10*s.small), thousands(s.small)), large.cpu, small.cpu, "s", 20)
	f.from += fmt.Sprintf("; %.0f MiB", large.mib)
	return []figure{f}, err
}

func scan(dir string) ([]figure, error) {
	if err := errors.Join(writeTree(dir), initRepository(dir)); err != nil {
		return nil, err
	}
	what := fmt.Sprintf("CPU time of `scan` of %s modules, against only parsing them", thousands(treeRoots*(1+len(treeModules))))
	apart, err := againstParsing(dir, what, 1.5)
	if err == nil {
		err = joinTree(dir)
	}
	if err != nil {
		return nil, err
	}
	joined, err := againstParsing(dir, "the same when all its roots share a module", 0)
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

func bulk(dir string) ([]figure, error) {
	cores, err := twoCores()
	template := filepath.Join(dir, "template")
	_, writeErr := single(3).write(template)
	if err = errors.Join(err, writeErr, initRepository(template)); err != nil {
		return nil, err
	}
	for i := range 1000 {
		if err := os.CopyFS(filepath.Join(dir, fmt.Sprintf("r%03d", i)), os.DirFS(template)); err != nil {
			return nil, err
		}
	}
	run := func(glob string, repositories int, cores []string) command {
		args := []string{"taskset", "-c", strings.Join(cores, ","), "tfmod", "bulk", filepath.Join(dir, glob)}
		return command{dir: dir, args: args, says: fmt.Sprintf(": %d to migrate", repositories), outFlag: "--out"}
	}
	costs, err := compare(7, run("r0*", 100, cores), run("r*", 1000, cores), run("r*", 1000, cores[:1]))
	if err != nil {
		return nil, err
	}
	few, many, serial := costs[0], costs[1], costs[2]
	speedup := ratio("its time on one core, against two", serial.seconds, many.seconds, "s", 1.7)
	speedup.atLeast = true
	return []figure{
		ratio("`bulk` of 1,000 against 100 repositories", many.seconds, few.seconds, "s", 12),
		ratio("its peak memory, 1,000 against 100", many.mib, few.mib, "MiB", 1.25),
		speedup,
	}, nil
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
