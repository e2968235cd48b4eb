package project

import (
	"path/filepath"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// Stranded makes a root of each sound module below Dir that only broken roots reach, so that a scan can go on.
func (p *Project) Stranded() []*Root {
	reached := map[string]bool{}
	mark := func(root *Root) {
		for tree := range root.Tree.All() {
			reached[tree.Module.Dir] = true
		}
	}
	for _, root := range p.Roots {
		if root.Tree != nil {
			mark(root)
		}
	}
	var stranded []*Root
	for _, broken := range p.Roots {
		for _, dir := range broken.Touches {
			if broken.Err == nil || reached[dir] || dir == broken.Dir || !paths.Within(p.Dir, dir) {
				continue
			}
			if !paths.Exists(dir) {
				continue // The call is at fault, and its module says so.
			}
			root := &Root{Dir: dir, Library: true, Undeployed: true, project: p}
			if root.Tree, root.Err = p.Loader.Tree(dir, filepath.Join(dir, ".terraform")); root.Err != nil {
				root.Tree, root.Undeployed = nil, false // The user has not excused its error.
			} else {
				mark(root)
			}
			reached[dir], stranded = true, append(stranded, root)
		}
	}
	return stranded
}
