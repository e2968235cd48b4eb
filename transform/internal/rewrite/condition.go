package rewrite

import (
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// condition is guards as for_each accepts them. Its zero value always holds.
type condition struct {
	holds string
	// fails is set if the author wrote the opposite, as in G ? 0 : N.
	fails string
}

func (r *rewriter) condition(guards detect.Guards) condition {
	text := guards.Text(r.text)
	var some, all bool
	for _, guard := range guards {
		inSome, inAll := r.Secret(guard.Expr)
		some, all = some || inSome, all || inAll
	}
	switch {
	case all:
		return condition{holds: "nonsensitive(" + text + ")"}
	case some:
		// Older engines refuse nonsensitive() on what is not sensitive.
		return condition{holds: "nonsensitive(sensitive(" + text + "))"}
	case len(guards) == 1 && guards[0].IsNegated():
		return condition{text, syntax.Clause(r.text(guards[0].Expr))}
	}
	return condition{holds: text}
}

func guarded(c condition, value, otherwise string) string {
	switch {
	case c.holds == "":
		return value
	case c.fails != "":
		return c.fails + " ? " + otherwise + " : " + value
	}
	return c.holds + " ? " + value + " : " + otherwise
}

// guards are those of the block, and those that its source needs.
func (t *target) guards() detect.Guards { return t.Guards.And(t.Key.Source.Guards) }
