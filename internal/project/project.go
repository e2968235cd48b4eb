// Package project finds what a run concerns: the roots, their environments, variables and state.
package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/project/listing"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
	"github.com/tfmod/tfmod/internal/project/variables"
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

	*repository
	absent, undeployed []paths.Pattern
	varFiles           *variables.Files
	backendConfigs     sync.Map // The settings of each file.
	closers            []func() error

	runsOnce sync.Once
	runs     map[string][]config.Run

	mu        sync.Mutex // Guards Notes and absentees.
	absentees absentees
}

// repository is what the parts of a project share.
type repository struct {
	options Options
	// downloads says that the code of Terragrunt units is fetched.
	downloads bool
	cwd       string
	inGit     bool

	seen       *inventory.Files
	files      *listing.Listing
	lacking    listing.Absent
	terragrunt terragrunt.Survey

	units        func() *engine.Units
	terragruntMu sync.Mutex
}

// Open finds and loads the roots. One that does not load has Err set and does not fail the others.
// No state is read yet. An error is a *finding.Reason, or that of the context.
func Open(ctx context.Context, options Options) (*Project, error) {
	return openProject(ctx, &repository{options: options})
}

// OpenWithDownloads also fetches the remote sources and modules of the Terragrunt units below Dir. The caller must Close the project.
func OpenWithDownloads(ctx context.Context, options Options) (*Project, error) {
	return openProject(ctx, &repository{options: options, downloads: true})
}

func openProject(ctx context.Context, r *repository) (*Project, error) {
	d, err := discover(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := d.open(ctx); err != nil {
		_ = d.Close() // The first error says more.
		return nil, err
	}
	return d.Project, nil
}

// Close removes what was downloaded.
func (p *Project) Close() (err error) {
	for _, remove := range p.closers {
		err = cmp.Or(err, remove())
	}
	return err
}

// prepare gives the project its own caches of what is parsed.
func (p *Project) prepare(settings *Settings) {
	p.Loader = &config.Loader{Read: p.files.Read, Providers: &settings.Providers}
	p.varFiles = &variables.Files{Read: func(path string) ([]byte, error) {
		if src := p.lacking.VarFiles[path]; src != nil {
			return src, nil
		}
		return p.seen.Read(path)
	}}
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
		root.install(ctx)
	}
	return ctx.Err()
}

func (p *Project) locate() (err error) {
	if p.cwd, err = paths.WorkingDir(); err != nil {
		return err
	}
	if p.Dir, err = paths.ExistingDir(p.options.Dir); err != nil {
		return err
	}
	p.Top = git.Top(p.Dir)
	if p.inGit = p.Top != ""; !p.inGit {
		p.Top = p.Dir
		if paths.Within(p.cwd, p.Dir) && !p.options.Confined {
			p.Top = p.cwd
		}
	}
	return nil
}

func (p *Project) note(file, format string, args ...any) {
	note := finding.Note{Text: fmt.Sprintf(format, args...), At: at(file)}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.insert(note)
}

// insert keeps the notes sorted, because roots may load in any order.
func (p *Project) insert(note finding.Note) {
	i, found := slices.BinarySearchFunc(p.Notes, note, func(a, b finding.Note) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.Text, b.Text))
	})
	if !found {
		p.Notes = slices.Insert(p.Notes, i, note)
	}
}

// name is a path as messages show it.
func (p *Project) name(path string) string {
	if paths.Within(p.Top, path) {
		return paths.Relative(p.Top, path)
	}
	return path
}

func usage(remedy, format string, args ...any) *finding.Reason {
	return &finding.Reason{Code: finding.CodeUsage, Cause: fmt.Sprintf(format, args...), Remedy: remedy}
}

func at(file string) finding.Location { return finding.Location{File: file} }

func reasonOf(err error) *finding.Reason {
	if err == nil {
		return nil
	}
	return finding.AsReason(err)
}

// confine refuses a path that a distrusted repository leads to, if it lies outside.
func (p *Project) confine(path string) error {
	if !p.options.Confined || paths.Within(p.Top, paths.Resolve(p.Top, path)) {
		return nil
	}
	return &finding.Reason{
		Code: finding.CodeOutsideRepository, Cause: "it is, or links to, a file outside the repository, which a run over many repositories does not follow",
		Remedy: "run `tfmod migrate` on this repository alone", At: at(path),
	}
}

func (p *Project) readConfined(path string) ([]byte, error) {
	if err := p.confine(path); err != nil {
		return nil, err
	}
	return p.seen.Read(path)
}

func (p *Project) checkout() listing.Checkout {
	if !p.inGit {
		return listing.Checkout{}
	}
	return listing.Checkout{Top: p.Top, Environ: p.options.environ()}
}
