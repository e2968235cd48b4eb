package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Node is a declaration in a tree of modules, as Terraform's dependency graph has it.
// A module call is two nodes: its expansion, which all inside waits for, and the Whole of it.
type Node struct {
	Tree  *Tree
	Ref   Ref
	Whole bool
}

func (n Node) String() string {
	if len(n.Tree.Path) == 0 {
		return n.Ref.String()
	}
	return n.Tree.Path.String() + "." + n.Ref.String()
}

// Definition is the expression that gives a node its value or its instances, and the module that it stands in. It may be nil.
func (n Node) Definition() (*Module, syntax.Expr) {
	m := n.Tree.Module
	var attribute *hclsyntax.Attribute
	switch ref := n.Ref; {
	case ref.Kind == ToVariable && n.Tree.Parent != nil:
		m, attribute = n.Tree.Parent.Module, n.Tree.Call.Body.Attributes[ref.Name]
	case ref.Kind == ToLocal:
		attribute = m.Locals[ref.Name]
	case ref.Kind == ToOutput && m.Outputs[ref.Name] != nil:
		attribute = m.Outputs[ref.Name].Body.Attributes["value"]
	case ref.Kind == ToBlock && m.Blocks[ref.Block] != nil:
		attribute = m.Blocks[ref.Block].Repeat()
	}
	if attribute == nil {
		return m, nil
	}
	return m, attribute.Expr
}

// Nodes lists the declarations of one module, in a stable order.
func (t *Tree) Nodes() []Node {
	var nodes []Node
	add := func(kind RefKind, names []string) {
		for _, name := range names {
			nodes = append(nodes, Node{Tree: t, Ref: Ref{Kind: kind, Name: name}})
		}
	}
	add(ToVariable, slices.Sorted(maps.Keys(t.Module.Variables)))
	add(ToLocal, slices.Sorted(maps.Keys(t.Module.Locals)))
	add(ToOutput, slices.Sorted(maps.Keys(t.Module.Outputs)))
	for _, block := range t.Module.Ordered {
		nodes = append(nodes, Node{Tree: t, Ref: BlockRef(block.Addr)})
	}
	return nodes
}

// Graph answers what depends on what. Its zero value is ready; it is not safe for concurrent use.
type Graph struct {
	edges map[Node][]Node
}

// Needs lists what a node waits for directly.
func (g *Graph) Needs(n Node) []Node {
	needs, ok := g.edges[n]
	if !ok {
		if g.edges == nil {
			g.edges = map[Node][]Node{}
		}
		needs = n.needs()
		g.edges[n] = needs
	}
	return needs
}

// Closure is everything that the nodes wait for, with the nodes themselves.
func (g *Graph) Closure(nodes ...Node) map[Node]bool {
	seen := map[Node]bool{}
	for queue := slices.Clone(nodes); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, g.Needs(queue[0])...)
		}
	}
	return seen
}

// Cycle returns the nodes of a dependency cycle in the tree, or nil.
func (g *Graph) Cycle(root *Tree) []Node {
	done, onPath := map[Node]bool{}, map[Node]bool{}
	var path []Node
	var visit func(n Node) []Node
	visit = func(n Node) []Node {
		if onPath[n] {
			return path[slices.Index(path, n):]
		}
		if done[n] {
			return nil
		}
		onPath[n], path = true, append(path, n)
		for _, next := range g.Needs(n) {
			if cycle := visit(next); cycle != nil {
				return cycle
			}
		}
		onPath[n], done[n], path = false, true, path[:len(path)-1]
		return nil
	}
	for t := range root.All() {
		for _, n := range t.Nodes() {
			if cycle := visit(n); cycle != nil {
				return cycle
			}
		}
	}
	return nil
}

func (n Node) needs() []Node {
	t, m := n.Tree, n.Tree.Module
	var needs []Node
	if t.Parent != nil {
		needs = append(needs, Node{Tree: t.Parent, Ref: BlockRef(t.Call.Addr)})
	}
	switch ref := n.Ref; {
	case ref.Kind == ToVariable && t.Parent != nil && t.Call.Body.Attributes[ref.Name] != nil:
		needs = append(needs, t.Parent.Mentioned(t.Call.Body.Attributes[ref.Name].Expr, nil)...)
	case ref.Kind == ToLocal && m.Locals[ref.Name] != nil:
		needs = append(needs, t.Mentioned(m.Locals[ref.Name].Expr, nil)...)
	case ref.Kind == ToOutput && m.Outputs[ref.Name] != nil:
		needs = append(needs, t.mentionedIn(syntax.Arguments(m.Outputs[ref.Name].Body))...)
	case ref.Kind == ToBlock && m.Blocks[ref.Block] != nil:
		needs = append(needs, n.blockNeeds(m.Blocks[ref.Block])...)
	}
	return needs
}

func (n Node) blockNeeds(block *Block) []Node {
	t, child := n.Tree, n.Tree.Child(block.Addr)
	switch {
	case block.Addr.Mode != addr.Module:
		// A resource may name itself in a provisioner or a postcondition.
		return slices.DeleteFunc(t.mentionedIn(block.Arguments()), func(need Node) bool { return need == n })
	case !n.Whole:
		return t.mentionedIn(slices.DeleteFunc(block.Arguments(), func(s syntax.Argument) bool { return !s.Is("count") && !s.Is("for_each") && !s.Is("depends_on") }))
	case child == nil:
		return t.mentionedIn(block.Arguments())
	}
	needs := append(child.Nodes(), Node{Tree: t, Ref: n.Ref})
	for i, need := range needs[:len(needs)-1] {
		needs[i].Whole = need.Ref.Kind == ToBlock && need.Ref.Block.Mode == addr.Module
	}
	return needs
}

func (t *Tree) mentionedIn(arguments []syntax.Argument) []Node {
	var nodes []Node
	for _, argument := range arguments {
		nodes = append(nodes, t.Mentioned(argument.Expr, argument.Bound)...)
	}
	return nodes
}

// Mentioned lists the nodes that an expression of this module waits for. Only an
// output that is reached through literal steps spares it the whole of a module.
func (t *Tree) Mentioned(e syntax.Expr, bound syntax.Names) []Node {
	var nodes []Node
	Refs(e, bound, func(ref Ref, rest hcl.Traversal) {
		node := Node{Tree: t, Ref: ref, Whole: ref.Kind == ToBlock && ref.Block.Mode == addr.Module}
		if output := cmp.Or(addr.StepName(rest, 0), addr.StepName(rest, 1)); node.Whole && output != "" {
			if child := t.Child(ref.Block); child != nil {
				node = Node{Tree: child, Ref: Ref{Kind: ToOutput, Name: output}}
			} else {
				node.Whole = false // Its wiring is unseen, so assume no more than is certain.
			}
		}
		nodes = append(nodes, node)
	})
	return nodes
}
