package flow

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// classifier tells by their values which route the uses take.
type classifier struct {
	flow    *Flow
	uses    []*Use
	origins map[originOf][]string
	// keyed holds the origins of the blocks that have keys.
	keyed []string
}

func (c *classifier) classify() []*Use {
	for _, u := range c.uses {
		u.Items = strings.Join(c.itemOrigins(u, u.tree()), "\n")
	}
	for _, u := range c.uses {
		switch {
		case u.Route != none, u.IsSize():
		case u.Whole != nil:
			u.Route = u.numberRoute()
		case u.moving || u.replica:
			u.Route = c.strongest(u, c.pickRoute)
		}
	}
	// Whether a constant pick counts depends on what else picks from its list.
	for _, u := range c.uses {
		switch {
		case u.Route != none:
		case u.IsSize():
			u.Route = c.sizeRoute(u)
		case u.Whole != nil:
			if c.continuesNumbers(u) {
				u.Route = Number
			}
		case !u.moving && !u.replica:
			u.Route = c.strongest(u, c.constantRoute)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.uses), func(u *Use) bool { return u.Route == none })
}

// strongest is the route that calls for most, among the instances of the module.
func (c *classifier) strongest(u *Use, routeIn func(*Use, []Choice) Route) Route {
	route := none
	for choices := range u.ByScope() {
		route = max(route, routeIn(u, choices))
	}
	return route
}

func (u *Use) numberRoute() Route {
	var shifting []syntax.Expr
	moves := false
	for _, l := range u.leaves {
		positional, measured := false, false
		for _, c := range u.Choices {
			v := c.Env.Eval(l.expr)
			positional = positional || l.carries&position != 0 && v.Has(eval.Positional) && isNumber(v)
			measured = measured || l.carries&replica == 0 && v.Has(eval.Measured) && isNumber(v)
			if positional || !reads(l.expr, u.around, anyLevel) && measured {
				break
			}
		}
		if moves = moves || positional; positional || measured {
			shifting = append(shifting, l.expr)
		}
	}
	// A position that is compared with a length guards a list that is read in step.
	if u.guard || !moves && (u.Range == nil || len(shifting) == 0) {
		return none
	}
	// A pool that grows from a pinned offset would run into the ranges that were given out since.
	for _, l := range u.leaves {
		if u.Range != nil && l.carries&replica != 0 {
			shifting = append(shifting, l.expr)
		}
	}
	holdsAll := func(e syntax.Expr) bool {
		return !slices.ContainsFunc(shifting, func(l syntax.Expr) bool {
			return !syntax.Contains(e, func(part syntax.Expr) bool { return part == l })
		})
	}
	for at := 0; at >= 0; {
		if at = slices.IndexFunc(operands(u.Node), holdsAll); at >= 0 {
			u.Node = operands(u.Node)[at]
		}
	}
	u.Node = syntax.Bare(u.Node)
	u.Term, u.Live = u.Node, u.Node
	return Number
}

// continuesNumbers reports whether a length gives the number after those of its list's items, as that of a last rule.
// Left live, it would run into them once they are pinned.
func (c *classifier) continuesNumbers(u *Use) bool {
	env := u.Choices[0].Env
	own := env.Eval(u.Whole)
	number, ok := own.Int()
	if !ok || !own.Has(eval.Measured) || u.guard || reads(u.Term, u.around, anyLevel) {
		return false
	}
	return slices.ContainsFunc(c.uses, func(other *Use) bool {
		if other.Route != Number || other.Whole == nil || other.Module != u.Module || other.Attribute.Name != u.Attribute.Name {
			return false
		}
		var numbers []int
		for _, choice := range other.Choices {
			if n, ok := choice.Env.Eval(other.Whole).Int(); ok && choice.Env.Scope == env.Scope {
				numbers = append(numbers, n)
			}
		}
		slices.Sort(numbers)
		last := len(numbers) - 1
		return last > 0 && number-numbers[last] == numbers[last]-numbers[last-1] && overlap(c.originsOf(u.tree(), u.Whole), c.itemOrigins(other, u.tree()))
	})
}

// sizeRoute counts a size that follows a length, if the ranges have numbers to pin: those would not fit another size.
func (c *classifier) sizeRoute(u *Use) Route {
	numbered := slices.ContainsFunc(c.uses, func(other *Use) bool { return other.Route == Number && other.Range == u.sizes && other.Obstacle == "" })
	if numbered && slices.ContainsFunc(u.Choices, func(choice Choice) bool { return choice.Env.Eval(u.Term).Has(eval.Measured) }) {
		return Number
	}
	return none
}

func isNumber(v *eval.Value) bool {
	n, whole := v.Int()
	text, _ := v.Text()
	return whole && text == strconv.Itoa(n)
}

// branch is the result of a conditional that an evaluation takes.
func branch(env eval.Env, e syntax.Expr) syntax.Expr {
	conditional, ok := syntax.Bare(e).(*hclsyntax.ConditionalExpr)
	if !ok {
		return e
	}
	if truth, _ := env.Eval(conditional.Condition).Truth(); truth {
		return branch(env, conditional.TrueResult)
	}
	return branch(env, conditional.FalseResult)
}

func ordered(v *eval.Value) bool { return v.Kind() == eval.Tuple || v.Kind() == eval.List }

func (c *classifier) pickRoute(u *Use, choices []Choice) Route {
	first := choices[0]
	list, index := first.Env.Eval(u.List), first.Env.Eval(u.Index)
	_, literal := syntax.Int(branch(first.Env, u.Index))
	moves := u.moving && index.Has(eval.Positional)
	route := Pick
	switch {
	case list.Kind() == eval.Symbol && moves:
		return c.unknownListRoute(u, first)
	case !ordered(list) || list.Len() == 0:
		return none
	case literal:
		if list.Len() == 1 || c.constantRoute(u, choices) == none {
			return none
		}
		return Pick
	case !moves && !u.replica:
		return none
	case !moves:
		route = Placement
	}
	items := u.itemCount(choices)
	if c.readsOwn(u, choices) || u.joins(choices, list) {
		return none
	}
	switch picked := u.picked(first, list); {
	case picked == nil:
	case !named(picked) && (!moves || list.Len() == 1):
		return none
	case !moves && items == list.Len() && first.Instance != nil && u.Block.Count != nil && first.Env.Scope.Expand(u.Block.Addr).Repeat.Has(eval.Measured):
		return none // It is no pool, since it counts what it picks from.
	case !named(picked):
		u.Obstacle = "the instances that it picks from are named by position too"
		return route
	default:
		return route
	}
	switch {
	case c.isShared(u, first, list, items, moves):
		return route
	case moves:
		return Parallel
	}
	return none
}

// picked is the instance whose attribute or key a pick gives, or nil if it gives a plain value.
func (u *Use) picked(c Choice, list *eval.Value) *eval.Instance {
	if u.KeyOf != nil {
		return c.Env.Eval(u.KeyOf).Index(c.Env.Eval(u.Term)).Instance()
	}
	first, last := Repeated(list.At(0), c.Env.Scope), Repeated(list.At(list.Len()-1), c.Env.Scope)
	if block := Listed(u.Module, u.List); first == nil && block != nil {
		if all := c.Env.Scope.Expand(block.Addr).Instances; len(all) > 0 {
			return all[0]
		}
	}
	if first == last && list.Len() > 1 {
		return nil // One instance has the whole list.
	}
	return first
}

func (c *classifier) unknownListRoute(u *Use, first Choice) Route {
	tree := first.Env.Scope.Tree
	if slices.Equal(c.originsOf(tree, u.List), c.itemOrigins(u, tree)) {
		return none
	}
	if u.wraps || u.takesRemainder() {
		return Pick
	}
	return Parallel
}

// takesRemainder reports whether the index wraps by a constant, or by the length of the list itself.
func (u *Use) takesRemainder() bool {
	_, divisor, ok := syntax.Binary(u.Index, hclsyntax.OpModulo)
	if !ok {
		return false
	}
	if local := u.Module.Locals[localName(divisor)]; local != nil {
		divisor = local.Expr
	}
	counted, measures := syntax.Unary(divisor, "length")
	return !measures || syntax.Same(counted, u.List)
}

// itemCount is the number of positions that pick. In a product, that is the size of one factor.
func (u *Use) itemCount(choices []Choice) int {
	index := u.Index
	if u.takesRemainder() {
		index = operands(index)[0]
	}
	seen := map[uint64]bool{}
	for _, c := range choices {
		seen[c.Env.Eval(index).Hash()] = true
	}
	return len(seen)
}

// readsOwn reports whether each item reads itself, or its sibling, from the list that it comes from.
func (c *classifier) readsOwn(u *Use, choices []Choice) bool {
	scope := choices[0].Env.Scope
	list, items := c.originsOf(scope.Tree, u.List), c.itemOrigins(u, scope.Tree)
	if !overlap(list, items) {
		return false
	}
	if u.isListed() {
		return true
	}
	_, seeks := syntax.Call(u.Index, "index", 2)
	if (syntax.Traversal(u.Index) != nil || seeks) && slices.Equal(list, items) && choices[0].Env.Eval(u.List).Len() >= u.itemCount(choices) {
		return true
	}
	return !slices.ContainsFunc(choices, func(choice Choice) bool {
		if choice.Instance == nil {
			return true
		}
		key, v := choice.Instance.Key, choice.Env.Eval(u.List)
		n, _ := choice.Env.Eval(u.Index).Int()
		if v.Len() == 0 {
			return true
		}
		v = v.At((n%v.Len() + v.Len()) % v.Len())
		if sibling := Repeated(v, scope); sibling != nil && named(sibling) {
			v = eval.String(sibling.Key.Text())
		}
		return !slices.ContainsFunc(append([]*eval.Value{v}, v.Items()...), func(part *eval.Value) bool {
			text, ok := part.Text()
			return ok && (text != "" || part == v) && (strings.Contains(key.Text(), text) || strings.Contains(key.Text(), url.QueryEscape(text)))
		})
	})
}

// isListed reports whether a loop does nothing but list the picks, as [for i in range(n) : try(a[i], b[i])] does.
func (u *Use) isListed() bool {
	if len(u.around) == 0 || syntax.Traversal(u.Index) == nil {
		return false
	}
	loop := u.around[len(u.around)-1].loop
	return loop != nil && loop.KeyExpr == nil && u.Catcher != nil && syntax.Bare(loop.ValExpr) == u.Catcher
}

// joins reports whether the pick finds an element by a name that the item holds, as in ids[index(names, item.via)].
func (u *Use) joins(choices []Choice, list *eval.Value) bool {
	args, ok := syntax.Call(u.Index, "index", 2)
	if !ok || choices[0].Env.Eval(args[0]).Len() != list.Len() {
		return false
	}
	return slices.ContainsFunc(choices, func(c Choice) bool {
		sought, _ := c.Env.Eval(args[1]).Text()
		return c.Instance == nil || c.Instance.Key.Text() != sought
	})
}

// locationName matches the lists that items are dealt over, even when there are as many locations as items.
var locationName = regexp.MustCompile(`(?i)(^|[._])(zone|az|region|location|datacenter|subnet_id|availability_domain|fault_domain)s?(_(names|ids|list))?$`)

// isShared tells a list that items choose from, from one that has an entry for each of them.
func (c *classifier) isShared(u *Use, first Choice, list *eval.Value, items int, moves bool) bool {
	tree := first.Env.Scope.Tree
	origins := c.originsOf(tree, u.List)
	locations := locationName.MatchString(syntax.Canonical(u.List)) || locationName.MatchString(u.Attribute.Name)
	wraps := u.wraps || u.takesRemainder()
	size := list.Len()
	last, known := list.At(size - 1).Text()
	padded := known && last == ""
	if padded {
		size--
	}
	switch {
	case padded && size < items:
		return false // The items past its end get nothing.
	case slices.ContainsFunc(origins, func(origin string) bool { return strings.HasPrefix(origin, dataOrigin) }):
		return true
	case size < items:
		return wraps && (size > 1 || locations)
	case locations && (wraps || size > items):
		return true
	case size > items && moves && u.IsStock(list) && !repeatsItself(list):
		return true
	case !isChoiceOfNames(list):
		return false
	case size == items && u.takesRemainder():
		return true
	case size > items:
		return moves || wraps && !areAddresses(list)
	}
	return slices.ContainsFunc(c.uses, func(other *Use) bool {
		return other.List != nil && other.moving && other.Items != u.Items && len(origins) > 0 &&
			slices.Equal(c.originsOf(other.tree(), other.List), origins) && !overlap(c.itemOrigins(other, other.tree()), origins)
	})
}

// isChoiceOfNames is false for a list of settings, which holds numbers or repeats itself.
func isChoiceOfNames(list *eval.Value) bool {
	return !repeatsItself(list) && !slices.ContainsFunc(list.Items(), func(item *eval.Value) bool {
		return item.Kind() == eval.Primitive && (!item.IsString() || isNumber(item))
	})
}

func repeatsItself(list *eval.Value) bool {
	seen := map[uint64]bool{}
	for _, item := range list.Items() {
		seen[item.Hash()] = true
	}
	return len(seen) < list.Len()
}

// stockName matches the lists of which each entry can serve one item only.
var stockName = regexp.MustCompile(`(?i)(^|[._])(port|device|device_name|letter|lun|vlan|vlan_id|number)s?$|priorit(y|ies)$`)

// IsStock reports whether a list gives out addresses, ports, devices or the like, one to an item.
func (u *Use) IsStock(list *eval.Value) bool {
	if areAddresses(list) {
		return true
	}
	if u.List == nil || u.wraps || u.takesRemainder() {
		return false
	}
	named := stockName.MatchString(syntax.Canonical(u.List)) || stockName.MatchString(u.Attribute.Name)
	if local := u.Module.Locals[localName(u.List)]; local != nil {
		_, counts := syntax.Call(local.Expr, "range", -1)
		named = named || counts
	}
	return named
}

// areAddresses reports whether a list holds IP addresses or ranges, and nothing else.
func areAddresses(list *eval.Value) bool {
	return list.Len() > 0 && !slices.ContainsFunc(list.Items(), func(item *eval.Value) bool {
		text, _ := item.Text()
		address, _, _ := strings.Cut(text, "/")
		_, err := netip.ParseAddr(address)
		return err != nil
	})
}

// constantRoute counts a constant pick if edits are known to move the elements: they are items, or items choose among them.
func (c *classifier) constantRoute(u *Use, choices []Choice) Route {
	first := choices[0]
	list := first.Env.Eval(u.List)
	if !ordered(list) && (u.KeyOf == nil || !list.Has(eval.PositionalKeys)) || list.Len() == 0 {
		return none
	}
	if picked := u.picked(first, list); picked != nil {
		if !named(picked) || u.isAlikeInAll(picked) || list.Len() == 1 && len(c.originsOf(picked.Scope.Tree, picked.Block.ForEach.Expr)) == 0 {
			return none
		}
		return Constant
	}
	origins := c.originsOf(first.Env.Scope.Tree, u.List)
	// With no index it is a slice, which mostly chooses the items themselves.
	if u.Index == nil || len(origins) != 1 || syntax.Traversal(u.List) == nil && !isListing(u.List) {
		return none
	}
	if slices.Contains(c.keyedOrigins(), origins[0]) || slices.ContainsFunc(c.uses, func(other *Use) bool {
		return (other.Route == Pick || other.Route == Placement) && other.List != nil && slices.Equal(c.originsOf(other.tree(), other.List), origins)
	}) {
		return Constant
	}
	return none
}

// isAlikeInAll reports whether a pick reads an argument that every instance is given alike, as the id of their network.
func (u *Use) isAlikeInAll(picked *eval.Instance) bool {
	argument := picked.Block.Body.Attributes[addr.StepName(u.after, 0)]
	return argument != nil && picked.Block.Addr.Mode != addr.Module && !syntax.Uses(argument.Expr, "each")
}

// leaveNeighbours keeps pins out of an argument that reads the item before or after its own, as a chain or a ring does.
func (c *classifier) leaveNeighbours() {
	for _, u := range c.flow.Uses {
		if u.IsPinned() || u.List == nil || !u.moving || operands(u.Index) == nil || u.Items != strings.Join(c.originsOf(u.tree(), u.List), "\n") {
			continue
		}
		for _, other := range c.flow.Uses {
			if other.Attribute.Attribute == u.Attribute.Attribute && !other.IsPinned() {
				other.Obstacle = "it reads a neighbour in the list, and an edit is meant to change that"
			}
		}
	}
}

// isListing reports whether an expression lists a collection, and does not take a text apart.
func isListing(e syntax.Expr) bool {
	_, ok := syntax.Unary(e, "keys", "values", "sort", "tolist", "distinct", "compact")
	return ok
}

func (c *classifier) keyedOrigins() []string {
	if c.keyed != nil {
		return c.keyed
	}
	c.keyed = []string{}
	for m, instances := range c.flow.scopes {
		for _, block := range m.Ordered {
			for _, instance := range instances {
				if block.ForEach == nil {
					break
				}
				if all := instance.Env.Scope.Expand(block.Addr).Instances; len(all) > 0 && named(all[0]) {
					c.keyed = append(c.keyed, c.originsOf(instance.Env.Scope.Tree, block.ForEach.Expr)...)
				}
			}
		}
	}
	return c.keyed
}

func (u *Use) tree() *config.Tree { return u.Choices[0].Env.Scope.Tree }

func localName(e syntax.Expr) string {
	if ref := config.ExactRef(e); ref.Kind == config.ToLocal {
		return ref.Name
	}
	return ""
}
