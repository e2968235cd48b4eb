package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Step is an attribute or a constant index.
type Step = hcl.Traverser

// text is what can be told without evaluating: the expressions that may be uses.
type text struct {
	uses, ranges []*Use

	roots    []*config.Tree
	trees    map[*config.Module][]*config.Tree
	cargoes  map[declaration]cargo
	followed map[declaration]bool
	tables   map[declaration]bool
	needed   map[config.Node]bool
}

func read(roots []*config.Tree, treat Treat) *text {
	t := &text{trees: map[*config.Module][]*config.Tree{}, cargoes: map[declaration]cargo{}, followed: map[declaration]bool{}, tables: map[declaration]bool{}}
	var own []*config.Tree
	for i, root := range roots {
		if i > 0 && root == roots[i-1] {
			continue
		}
		t.roots = append(t.roots, root)
		for tree := range root.All() {
			if t.trees[tree.Module] = append(t.trees[tree.Module], tree); len(t.trees[tree.Module]) > 1 {
				continue
			}
			if !tree.ReadOnly || takesPins(tree.Module) || treat != nil && treat(tree.Module, nil) == Foreign {
				own = append(own, tree)
			}
		}
	}
	// A position may come from a module that is not read itself.
	if slices.ContainsFunc(slices.Collect(maps.Keys(t.trees)), hasChoices) {
		for _, tree := range own {
			t.readModule(tree)
		}
	}
	return t
}

func takesPins(m *config.Module) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m.Variables)), MayBeTable)
}

func (t *text) readModule(tree *config.Tree) {
	m := tree.Module
	for _, block := range m.Ordered {
		t.readBlock(tree, block)
	}
	start := func(kind config.RefKind, name string, attribute *hclsyntax.Attribute) {
		if ref := (config.Ref{Kind: kind, Name: name}); attribute != nil && !t.isTable(m, ref) {
			reader{text: t, use: Use{Module: m, Declaration: ref, Attribute: syntax.Argument{Attribute: attribute}}}.read(attribute.Expr)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Locals)) {
		start(config.ToLocal, name, m.Locals[name])
	}
	for _, name := range slices.Sorted(maps.Keys(m.Outputs)) {
		start(config.ToOutput, name, m.Outputs[name].Body.Attributes["value"])
	}
}

func (t *text) readBlock(tree *config.Tree, block *config.Block) {
	m, child := tree.Module, tree.Child(block.Addr)
	inside := t.inBlock(m, block)
	for _, attribute := range syntax.Arguments(block.Body) {
		r := reader{text: t, use: Use{Module: m, Block: block, Declaration: config.BlockRef(block.Addr), Attribute: attribute}, bound: inside, consumed: true}
		switch {
		case attribute.Is("for_each"):
			r.bound, r.consumed = nil, false
		case block.IsMeta(ArgumentOf(attribute)), child != nil && strings.HasPrefix(attribute.Name, Prefix), isIgnored(block, attribute):
			continue
		case child != nil:
			r.consumed = t.carries(m, attribute.Expr, inside) == 0 || !t.followsInto(child, attribute.Name)
		}
		for i, nested := range attribute.Within {
			source := nested.Body.Attributes["for_each"]
			switch name := syntax.Iterator(nested); {
			case name == "" || source == nil:
			case i == len(attribute.Within)-1:
				r.consumed = false
			default:
				r.bound = r.bound.with(name, iterator|t.carries(m, source.Expr, r.bound))
				r = r.inside(enclosure{dynamic: nested})
			}
		}
		r.read(attribute.Expr)
	}
}

func isIgnored(block *config.Block, attribute syntax.Argument) bool {
	parts, ignored := block.Ignores(ArgumentOf(attribute))
	return ignored && len(parts) == 0
}

// ArgumentOf names the argument or the outermost nested block that an attribute is part of.
func ArgumentOf(attribute syntax.Argument) string {
	if len(attribute.Within) > 0 {
		return config.NestedType(attribute.Within[0])
	}
	return attribute.Name
}

// reachesArgument reports whether a resource waits for the declaration that a use stands in.
func (t *text) reachesArgument(use *Use) bool {
	if use.Block != nil && use.Block.Addr.Mode != addr.Data {
		return true
	}
	if t.needed == nil {
		var resources []config.Node
		for _, root := range t.roots {
			for tree := range root.All() {
				for _, block := range tree.Module.Ordered {
					if unseen := block.Addr.Mode == addr.Module && tree.Child(block.Addr) == nil; unseen || block.Addr.Mode == addr.Managed {
						resources = append(resources, config.Node{Tree: tree, Ref: config.BlockRef(block.Addr), Whole: unseen})
					}
				}
			}
		}
		t.needed = new(config.Graph).Closure(resources...)
	}
	return slices.ContainsFunc(t.trees[use.Module], func(tree *config.Tree) bool { return t.needed[config.Node{Tree: tree, Ref: use.Declaration}] })
}

// reader walks one attribute.
type reader struct {
	*text
	use   Use // What the uses here have in common.
	bound names
	// consumed is set where a number becomes an argument or a part of one, and is not just handed on.
	consumed bool
	// indexing is set within an index, where a number is no data.
	indexing bool
	// after holds the steps that follow the expression.
	after []Step
}

func (r reader) inside(e enclosure) reader {
	r.use.around = append(slices.Clip(r.use.around), e)
	return r
}

func (r reader) found(e syntax.Expr) *Use {
	use := r.use
	use.Node, use.Term, use.Live = e, e, e
	r.uses = append(r.uses, &use)
	return &use
}

func (r reader) read(e syntax.Expr) {
	if p := r.pinnedHere(syntax.Bare(e)); p != nil {
		p.describe(r.found(syntax.Bare(e)))
		return
	}
	if r.consumed && !r.indexing {
		r.readNumber(e)
	}
	if operands(e) != nil {
		if r.consumed = false; r.use.Whole == nil {
			r.use.Whole = e
		}
	} else {
		r.use.Range, r.use.Whole, r.use.guard = nil, nil, false
	}
	if p, ok := pickIn(e); ok {
		r.readPick(e, p)
		return
	}
	r.after = nil
	switch e := e.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		r.after = e.Traversal
		r.read(e.Source)
	case *hclsyntax.ForExpr:
		source := r
		source.consumed = false
		source.read(e.CollExpr)
		r.bound = r.inLoop(r.use.Module, e, r.bound)
		r.inside(enclosure{loop: e}).read(e.ValExpr)
	case *hclsyntax.ConditionalExpr:
		if refuses(e.FalseResult) {
			r.read(e.TrueResult)
			return
		}
		r.read(e.Condition)
		r.inside(enclosure{condition: e.Condition, holds: true}).read(e.TrueResult)
		r.inside(enclosure{condition: e.Condition}).read(e.FalseResult)
	case *hclsyntax.SplatExpr:
		r.read(e.Source)
	default:
		r.readChildren(e)
	}
}

func (r reader) readChildren(e syntax.Expr) {
	r.consumed = r.consumed || consumes(e)
	call, _ := e.(*hclsyntax.FunctionCallExpr)
	if call != nil && call.Name == "cidrsubnets" && call.ExpandFinal && !r.indexing {
		if _, perItem := syntax.Bare(call.Args[len(call.Args)-1]).(*hclsyntax.ForExpr); perItem {
			use := r.found(e)
			use.Route, use.Obstacle = Number, "cidrsubnets() gives out its ranges in order, and takes no number; use cidrsubnet()"
		}
	}
	if args, ok := syntax.Call(e, "slice", 3); ok && !r.indexing && !reads(args[0], r.use.around, anyLevel) {
		if _, constant := syntax.Int(args[2]); constant {
			use := r.found(e)
			use.List, use.Obstacle = args[0], "slice() picks several at once; list each, as in [ids[0], ids[1]], and run again"
		}
	}
	children := syntax.Children(e)
	for i, child := range children {
		inner := r
		switch {
		case call == nil:
			_, compares := e.(*hclsyntax.BinaryOpExpr)
			inner.use.guard = compares && consumes(e) && r.measures(children[1-i])
		case call.Name == "can" && isInstance(r.use.Module, child):
			continue // It asks how many instances there are, and not for one of them.
		case call.Name == "try" || call.Name == "can":
			if r.use.Catcher == nil {
				inner.use.Catcher, inner.use.outside = call, len(r.use.around)
			}
		case call.Name == "slice" || call.Name == "lookup" && i == 1:
			inner.indexing = r.indexing || i > 0
		case call.Name == "cidrsubnet" && i == 1 && len(children) == 3 && r.pinnedHere(syntax.Bare(child)) == nil:
			if _, literal := syntax.Int(child); !literal && !r.indexing && !reads(child, r.use.around, anyLevel) {
				use := r.found(child)
				use.sizes, use.Repeats = call, true
			}
		case i == len(children)-1 && (call.Name == "cidrsubnet" && i == 2 || call.Name == "cidrhost" && i == 1):
			inner.use.Range = call
			every := inner.use
			every.Node, every.Term = child, child
			r.ranges = append(r.ranges, &every)
		}
		inner.read(child)
	}
}

func isInstance(m *config.Module, e syntax.Expr) bool { return InstanceIn(m, e) == syntax.Bare(e) }

// measures reports whether an expression counts a collection, itself or through a local.
func (r reader) measures(e syntax.Expr) bool {
	counts := func(e syntax.Expr) bool {
		return syntax.Contains(e, func(part syntax.Expr) bool { _, ok := syntax.Unary(part, "length"); return ok })
	}
	return counts(e) || slices.ContainsFunc(r.use.Module.Reach(e), func(ref config.Ref) bool {
		local := r.use.Module.Locals[ref.Name]
		return ref.Kind == config.ToLocal && local != nil && counts(local.Expr)
	})
}

// leaf is an operand of arithmetic that is none itself.
type leaf struct {
	expr    syntax.Expr
	carries cargo
}

func (r reader) readNumber(e syntax.Expr) {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
	case *hclsyntax.FunctionCallExpr:
		if operands(e) == nil && !slices.Contains([]string{"index", "lookup", "element", "length"}, e.Name) {
			return
		}
	default:
		if operands(e) == nil {
			return
		}
	}
	if r.carries(r.use.Module, e, r.bound)&position == 0 && (r.use.Range == nil && !isOffset(e) || !r.measures(e)) {
		return
	}
	use := r.found(e)
	use.Whole = e
	var gather func(e syntax.Expr)
	gather = func(e syntax.Expr) {
		for _, operand := range operands(e) {
			gather(operand)
		}
		if operands(e) == nil {
			use.leaves = append(use.leaves, leaf{e, r.carries(use.Module, e, r.bound)})
		}
	}
	gather(e)
}

// isOffset reports whether an expression adds a constant to something.
func isOffset(e syntax.Expr) bool {
	left, right, adds := syntax.Binary(e, hclsyntax.OpAdd)
	_, first := syntax.Int(left)
	_, second := syntax.Int(right)
	return adds && (first || second)
}

// pick is list[index] or element(list, index), and the steps after it.
type pick struct {
	list, index, term syntax.Expr
	rest              []Step
	wraps             bool
}

func pickIn(e syntax.Expr) (pick, bool) {
	var source syntax.Expr
	var steps hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.IndexExpr:
		return pick{list: e.Collection, index: e.Key, term: e}, true
	case *hclsyntax.FunctionCallExpr:
		if args, ok := syntax.Call(e, "element", 2); ok {
			return pick{list: args[0], index: args[1], term: e, wraps: true}, true
		}
		if list, start, _, ok := SliceOfOne(e); ok {
			return pick{list: list, index: start, term: e}, true
		}
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal[1:]
	case *hclsyntax.RelativeTraversalExpr:
		source, steps = e.Source, e.Traversal
	}
	for i, step := range slices.Backward(steps) {
		if index, ok := step.(hcl.TraverseIndex); ok && index.Key.Type() == cty.Number {
			if source == nil {
				source = hclgen.Name(syntax.Traversal(e).RootName())
			}
			list := hclgen.Steps(source, steps[:i]...)
			return pick{list: list, index: hclgen.Value(index.Key), term: hclgen.Steps(list, step), rest: steps[i+1:]}, true
		}
	}
	return pick{}, false
}

// entryIn finds local.keys["0"], whose key may be a position.
func entryIn(e syntax.Expr) (pick, bool) {
	steps := syntax.Traversal(e)
	if len(steps) != 3 {
		return pick{}, false
	}
	index, ok := steps[2].(hcl.TraverseIndex)
	return pick{list: hclgen.Steps(hclgen.Name(steps.RootName()), steps[1]), index: hclgen.Value(index.Key), term: e}, ok
}

// SliceOfOne takes one(slice(list, 0, n)) apart, which picks the first element if there is any.
func SliceOfOne(e syntax.Expr) (list, start, end syntax.Expr, ok bool) {
	inner, _ := syntax.Unary(e, "one")
	if args, ok := syntax.Call(inner, "slice", 3); ok {
		return args[0], args[1], args[2], true
	}
	return nil, nil, nil, false
}

func (r reader) readPick(e syntax.Expr, p pick) {
	m := r.use.Module
	if block := m.Blocks[config.ExactRef(p.list).Block]; block != nil && block.ForEach != nil {
		if r.readKey(p) {
			return
		}
	} else if r.mayChoose(p) {
		use := r.found(e)
		use.Term, use.Live, use.Rest, use.after = p.term, p.term, p.rest, slices.Concat(p.rest, r.after)
		r.describePick(use, p)
	}
	r.consumed, r.after = false, nil
	if relative, ok := e.(*hclsyntax.RelativeTraversalExpr); ok {
		r.read(relative.Source)
	} else if p.term == e {
		r.read(p.list)
		r.indexing = true
		r.read(p.index)
	}
}

// readKey finds R[key] where the key is made from a picked item.
func (r reader) readKey(outer pick) (done bool) {
	if p := r.pinnedHere(syntax.Bare(outer.index)); p != nil {
		use := r.found(outer.index)
		p.describe(use)
		use.KeyOf = outer.list
		return true
	}
	syntax.Inspect(outer.index, func(e syntax.Expr) bool {
		if p, ok := pickIn(e); ok && !done && r.mayChoose(p) {
			use := r.found(outer.index)
			r.describePick(use, p)
			use.KeyOf, use.after, done = outer.list, r.after, true
		}
		if p, ok := entryIn(e); ok && !done && e == syntax.Bare(outer.index) {
			use := r.found(outer.index)
			r.describePick(use, p)
			use.KeyOf, use.after, done = outer.list, r.after, true
		}
		_, binds := e.(*hclsyntax.ForExpr)
		return !done && !binds
	})
	return done
}

func (r reader) mayChoose(p pick) bool {
	carried := r.carries(r.use.Module, p.index, r.bound)
	if block := r.use.Module.Blocks[config.ExactRef(p.list).Block]; block != nil {
		return carried&position != 0
	}
	if carried != 0 {
		return true
	}
	_, literal := syntax.Int(p.index)
	if left, right, ok := syntax.Binary(p.index, hclsyntax.OpSubtract); ok {
		_, literal = syntax.Int(right)
		literal = literal && r.measures(left)
	}
	return (literal || isSetting(r.use.Module, p.index) || r.isListedNumber(p.index)) && !reads(p.list, r.use.around, anyLevel)
}

// isListedNumber reports whether an index is the variable of a loop over constants, as in [for i in [0, 2] : ids[i]].
func (r reader) isListedNumber(index syntax.Expr) bool {
	found := levels(index, r.use.around)
	if len(found) != 1 || found[0] == instanceLevel {
		return false
	}
	loop := r.use.around[found[0]].loop
	if loop == nil || !syntax.Is(index, loop.ValVar) {
		return false
	}
	numbers, ok := syntax.Bare(loop.CollExpr).(*hclsyntax.TupleConsExpr)
	return ok && !slices.ContainsFunc(numbers.Exprs, func(e syntax.Expr) bool { _, whole := syntax.Int(e); return !whole })
}

// isSetting reports whether an index is a variable for a number, and so a constant that people may edit.
func isSetting(m *config.Module, index syntax.Expr) bool {
	ref := config.ExactRef(index)
	variable := m.Variables[ref.Name]
	if ref.Kind != config.ToVariable || variable == nil {
		return false
	}
	if declared, _ := variable.Type(); declared != cty.DynamicPseudoType {
		return declared == cty.Number
	}
	_, whole := syntax.Int(variable.Default)
	return whole || variable.Default == nil
}

func (r reader) describePick(use *Use, p pick) {
	carried := r.carries(use.Module, p.index, r.bound)
	use.List, use.Index, use.wraps, use.Range, use.Whole = p.list, p.index, p.wraps, nil, nil
	use.moving, use.replica = carried&position != 0, carried&replica != 0
}
