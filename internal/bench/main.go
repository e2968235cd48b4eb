//go:build linux

// Command bench measures the tfmod binary on generated inputs, and prints the figures
// of docs/performance.md. scripts/bench builds and runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A benchmark writes its inputs in dir, which is empty, and measures.
type benchmark struct {
	name string
	run  func(dir string) ([]figure, error)
}

func benchmarks() []benchmark {
	all := []benchmark{{"plan", againstPlan}, {"family", family}, {"scan", scan}, {"bulk", bulk}, {"upgrade", upgrade}, {"state", largeState}}
	for _, g := range growths {
		all = append(all, benchmark{"grow-" + g.name, g.measure})
	}
	return all
}

var (
	only   = flag.String("run", "", "run only the benchmarks whose names match `REGEXP`")
	rounds = flag.Int("rounds", 5, "take the median of `N` runs")
	keep   = flag.String("keep", "", "leave the inputs in `DIR`, for profiling")
	update = flag.String("update", "", "put the figures into the page `FILE`")
	parse  = flag.String("parse", "", "only parse the .tf files below `DIR`: what scan is compared with")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *parse != "" {
		return parseTree(*parse)
	}
	wanted, err := regexp.Compile(*only)
	switch {
	case err != nil:
		return err
	case *rounds < 1:
		return errors.New("-rounds must be at least 1")
	case *update != "" && *only != "":
		return errors.New("-update needs every figure, so it cannot go with -run")
	}
	work := *keep
	if work == "" {
		if work, err = os.MkdirTemp("", "tfmod-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	}
	figures, err := runAll(work, wanted)
	if err != nil {
		return err
	}
	text := table(figures) + "\n" + machine() + "\n"
	fmt.Print(text)
	if *update != "" {
		if err := updatePage(*update, text); err != nil {
			return err
		}
	}
	return missed(figures)
}

func runAll(work string, wanted *regexp.Regexp) ([]figure, error) {
	var figures []figure
	var names []string
	for _, b := range benchmarks() {
		if names = append(names, b.name); !wanted.MatchString(b.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "running", b.name)
		dir, err := filepath.Abs(filepath.Join(work, b.name))
		if err == nil {
			err = errors.Join(os.MkdirAll(work, 0o777), os.Mkdir(dir, 0o777))
		}
		if err != nil {
			return nil, err
		}
		found, err := b.run(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", b.name, err)
		}
		figures = append(figures, found...)
	}
	if len(figures) == 0 {
		return nil, fmt.Errorf("-run matches none of %s", strings.Join(names, ", "))
	}
	return figures, nil
}
