package project

import (
	"bytes"
	"path/filepath"

	"github.com/tfmod/tfmod/internal/config"
)

// RunsOf lists the run blocks, anywhere in the repository, that test the module in dir from another module's tests.
func (p *Project) RunsOf(dir string) []config.Run {
	p.runsOnce.Do(func() {
		p.runs = map[string][]config.Run{}
		for _, test := range p.files.Tests {
			if src, _ := p.readConfined(test); !bytes.Contains(src, []byte("source")) { // One that cannot be read does not pass today.
				continue
			}
			// A test without a module of its own is run from above its folder.
			base := filepath.Dir(filepath.Dir(test))
			if owner := p.files.Owner(test); owner != nil && (owner.Dir != filepath.Dir(test) || filepath.Base(owner.Dir) != "tests") {
				base = owner.Dir
			}
			runs, _ := p.Loader.Runs(base, test) // Nor does one that does not parse.
			for _, run := range runs {
				if run.Dir != base {
					p.runs[run.Dir] = append(p.runs[run.Dir], run)
				}
			}
		}
	})
	return p.runs[dir]
}
