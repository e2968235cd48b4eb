package bridge

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Names says what the items of a list are called. Without any, they keep their positions.
type Names struct {
	// keys lists them in the order of the items, or is nil.
	keys hclgen.Expr
	// byKey is the list as a map, or nil if that takes pairing it with keys.
	byKey hclgen.Expr
	// exact is set if there is always one key for each item. Otherwise keys may be shorter, longer or null.
	exact bool
	// own is the key of an item where keys is null. If it is nil itself, such an item keeps its position.
	own func(item hclgen.Expr) hclgen.Expr
	// optional is set if keys is null unless a caller sets it.
	optional bool
	// useful is set if some caller gets names this way, or one out of sight could.
	useful bool
	needs  []*addition
}

func exactly(keys hclgen.Expr, needs ...*addition) Names {
	return Names{keys: keys, exact: true, useful: true, needs: needs}
}

// Key is that of the item at a position.
func (n *Names) Key(position, item hclgen.Expr) hclgen.Expr {
	if n.keys == nil {
		return position
	}
	key := hclgen.Index(n.keys, position)
	if splat, ok := hclgen.Unwrap(n.keys).(*hclsyntax.SplatExpr); ok {
		key = hclgen.Apply(splat, hclgen.Index(splat.Source, position))
	}
	if n.exact {
		return key
	}
	if key = hclgen.Call("try", key, position); n.own == nil {
		return key
	}
	// The item stays out of try(), whose result is unknown on older engines if anything in it is.
	return hclgen.If(hclgen.Binary(n.keys, hclsyntax.OpEqual, hclgen.Null()), n.own(item), key)
}

// Keys has one key for each item of a loop's list.
func (n *Names) Keys(list hclgen.Loop) hclgen.Expr {
	if n.exact {
		return n.keys
	}
	return list.List(n.Key)
}

// Whole gives all the keys in order, and the list by key. Each is nil unless the configuration has it.
func (n *Names) Whole() (keys, byKey hclgen.Expr) {
	if !n.exact {
		return nil, nil
	}
	return n.keys, n.byKey
}

// MayBePositions reports whether some callers may keep their positions as keys.
func (n *Names) MayBePositions() bool { return !n.exact }

// publish makes names independent of the files that they were found in, since the additions change those.
func (t *tracer) publish(wish *Wish, n *Names) *Names {
	published := &Names{keys: detached(wish.Module, n.keys), byKey: detached(wish.Module, n.byKey), exact: n.exact}
	if n.own != nil {
		const item = "item"
		own := detached(wish.Module, n.own(hclgen.Name(item)))
		published.own = func(value hclgen.Expr) hclgen.Expr { return hclgen.Substitute(own, item, value) }
	}
	return published
}

func detached(module *config.Module, e hclgen.Expr) hclgen.Expr {
	if e == nil {
		return nil
	}
	snippet, err := syntax.Parse(hclgen.Text(module, e))
	if err != nil {
		return hclgen.Null() // No key passes the checks with this.
	}
	return snippet.Expr
}
