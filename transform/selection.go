package transform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/suggest"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// selection is what the user said about single blocks, by flags and in settings.
type selection struct {
	only, skip []pattern
	keys       []chosenKey // Those of flags first.
}

type chosenKey struct {
	pattern
	expression string
	flag       bool
}

// pattern is an address that the user wrote.
type pattern struct {
	text   string
	folder string // Of the module that the address starts in; "" for any.
	path   addr.Path
}

func (r *run) selection() (*selection, error) {
	s := &selection{}
	var err error
	if s.only, err = r.patterns("--only", r.options.Only); err != nil {
		return nil, err
	}
	if s.skip, err = r.patterns("--skip", r.options.Skip); err != nil {
		return nil, err
	}
	stored, err := r.patterns("", r.project.Skip)
	if err != nil {
		return nil, err
	}
	s.skip = append(s.skip, stored...)
	for i, keys := range []map[string]string{r.options.Keys, r.project.Keys} {
		patterns, err := r.patterns([]string{"--key", ""}[i], slices.Sorted(maps.Keys(keys)))
		if err != nil {
			return nil, err
		}
		for _, p := range patterns {
			if err := key.Validate(keys[p.text]); err != nil {
				return nil, &Reason{Code: finding.CodeUsage, Cause: fmt.Sprintf("the key for %s is not usable: %v", p.path, err), Remedy: "write an expression such as item.name"}
			}
			s.keys = append(s.keys, chosenKey{p, keys[p.text], i == 0})
		}
	}
	return s, nil
}

// patterns reads addresses. One from a flag must name a block, since a typing mistake would go unnoticed.
func (r *run) patterns(flag string, texts []string) ([]pattern, error) {
	var patterns []pattern
	for _, text := range texts {
		p := pattern{text: text}
		address := text
		if colon := strings.LastIndex(text, ":"); colon >= 0 && !strings.Contains(text[:colon], `["`) {
			p.folder, address = text[:colon], text[colon+1:]
		}
		path, err := addr.Parse(address)
		if err != nil || len(path) == 0 {
			return nil, &Reason{Code: finding.CodeUsage, Cause: fmt.Sprintf("%q is not the address of a block%s", address, suggest.DidYouMean(address, r.addresses())), Remedy: "write one such as aws_subnet.public or module.network.aws_subnet.public"}
		}
		p.path = path.WithoutKeys()
		broken := slices.ContainsFunc(r.roots, func(root *root) bool { return root.Err != nil })
		if flag != "" && !broken && !r.options.Confined && !slices.ContainsFunc(r.modules, func(m *module) bool {
			return slices.ContainsFunc(m.Ordered, func(b *config.Block) bool { return p.names(m, b) })
		}) {
			return nil, &Reason{Code: finding.CodeUsage, Cause: fmt.Sprintf("%s %s names no block%s", flag, address, suggest.DidYouMean(p.path.String(), r.addresses())), Remedy: "check the address; `tfmod scan` lists the positional blocks"}
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// addresses lists each repeated block and each call, from its own module and from the roots.
func (r *run) addresses() []string {
	var all []string
	for _, m := range r.modules {
		for _, b := range m.Ordered {
			if b.Repeat() == nil && b.Addr.Mode != addr.Module {
				continue
			}
			all = append(all, b.Addr.String())
			for _, c := range m.callers {
				all = append(all, c.tree.Path.Child(b.Addr, addr.Key{}).String())
			}
		}
	}
	return all
}

// names reports whether the pattern is the block's address, from its own module or one above it.
func (p pattern) names(m *module, b *config.Block) bool {
	return slices.ContainsFunc(m.callers, func(c caller) bool { return p.ends(c.tree, b) })
}

func (p pattern) ends(tree *config.Tree, b *config.Block) bool {
	for i, step := range slices.Backward(p.path) {
		if b == nil || b.Addr != step.Block {
			return false
		}
		if i > 0 {
			tree, b = tree.Parent, tree.Call
		}
	}
	return p.folder == "" || p.folder == tree.Module.Dir
}

// covers reports whether the pattern names the block, or a call that leads to it.
func (p pattern) covers(b *block) bool {
	return p.names(b.module, b.Block) || slices.ContainsFunc(b.module.callers, func(c caller) bool {
		for tree := c.tree; tree.Parent != nil; tree = tree.Parent {
			if p.ends(tree.Parent, tree.Call) {
				return true
			}
		}
		return false
	})
}

// excludes says why the user does not want a block migrated, or returns nil.
func (s *selection) excludes(b *block) *Reason {
	covers := func(p pattern) bool { return p.covers(b) }
	why, silenced := b.Silenced()
	switch {
	case silenced:
		return &Reason{Code: finding.CodeIgnored, At: b.At(), Cause: strings.TrimSuffix("a tfmod:ignore comment excludes it: "+why, ": "), Remedy: "remove the comment to migrate it"}
	case slices.ContainsFunc(s.skip, covers):
		return &Reason{Code: finding.CodeSkipped, At: b.At(), Cause: "--skip or the settings exclude it", Remedy: "drop that to migrate it"}
	case len(s.only) > 0 && !slices.ContainsFunc(s.only, covers):
		return &Reason{Code: finding.CodeSkipped, At: b.At(), Cause: "--only does not name it", Remedy: "add it to migrate it"}
	}
	return nil
}

// keyOf is the user's key for a family, or "", and the member that it was given for. A flag wins over the settings.
func (s *selection) keyOf(m *module, f *shape.Family) (string, *shape.Member, error) {
	var found chosenKey
	var named *shape.Member
	for _, k := range s.keys {
		at := slices.IndexFunc(f.Members, func(member *shape.Member) bool { return k.names(m, member.Block) })
		switch {
		case at < 0:
		case named == nil:
			found, named = k, f.Members[at]
		case found.flag == k.flag && found.expression != k.expression:
			return "", nil, &Reason{
				Code: finding.CodeUsage, At: f.Members[0].Block.At(), Remedy: "give one key for both",
				Cause: fmt.Sprintf("%s and %s share their items, but are given different keys", found.path, k.path),
			}
		}
	}
	return found.expression, named, nil
}
