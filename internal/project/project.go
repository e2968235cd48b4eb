// Package project finds what a run concerns: the roots, their environments, variables and state.
package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// Project is a folder with every root that a change in it can affect.
type Project struct {
	// Top is the top of the git repository. Outside git it is the working directory, or Dir if that lies elsewhere.
	Top, Dir string
	Loader   *config.Loader
	Roots    []*Root // Those below Dir first, each group by folder.
	// Keys and Skip come from .tfmod.hcl. An address may start with "FOLDER:", the absolute folder of its module.
	Keys map[string]string
	Skip []string
	// Notes grows as roots load their environments, so read it last.
	Notes []finding.Note

	options Options
	cwd     string
	inGit   bool
	files   *listing
	absent  []pattern

	mu       sync.Mutex // Guards Notes and varFiles.
	varFiles map[string]*varFile

	terragruntMu sync.Mutex
}

// Open finds and loads the roots. One that does not load has Err set and does not fail the others.
// No state is read yet. An error is a *finding.Reason, or that of the context.
func Open(ctx context.Context, options Options) (*Project, error) {
	d, err := discover(ctx, options)
	if err == nil {
		err = d.open(ctx)
	}
	if err != nil {
		return nil, err
	}
	return d.Project, nil
}

func (d *discovery) open(ctx context.Context) error {
	d.findRoots()
	for _, root := range d.Roots {
		if err := d.settings.readDownTo(root.Dir); err != nil {
			return err
		}
	}
	return d.configure(ctx, d.settings)
}

func (p *Project) configure(ctx context.Context, settings *Settings) error {
	p.Keys, p.Skip = settings.Keys, settings.Skip
	if err := p.assign(settings); err != nil {
		return err
	}
	for _, root := range p.Roots {
		root.installModules(ctx)
	}
	return ctx.Err()
}

func (p *Project) locate() (err error) {
	if p.cwd, err = workingDir(); err != nil {
		return err
	}
	if p.Dir, err = existingDir(p.options.Dir); err != nil {
		return err
	}
	p.Top = gitTop(p.Dir)
	if p.inGit = p.Top != ""; !p.inGit {
		p.Top = p.Dir
		if within(p.cwd, p.Dir) && !p.options.Confined {
			p.Top = p.cwd
		}
	}
	return nil
}

func (p *Project) note(file, format string, args ...any) {
	note := finding.Note{Text: fmt.Sprintf(format, args...), At: at(file)}
	p.mu.Lock()
	defer p.mu.Unlock()
	// Sorted, because roots may load in any order.
	i, found := slices.BinarySearchFunc(p.Notes, note, func(a, b finding.Note) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.Text, b.Text))
	})
	if !found {
		p.Notes = slices.Insert(p.Notes, i, note)
	}
}

// name is a path as messages show it.
func (p *Project) name(path string) string {
	if within(p.Top, path) {
		return relative(p.Top, path)
	}
	return path
}

func usage(remedy, format string, args ...any) *finding.Reason {
	return &finding.Reason{Code: "usage", Cause: fmt.Sprintf(format, args...), Remedy: remedy}
}
