// Package flow follows positions to the arguments that they reach, in configuration that has keys.
//
// The text says where a position may go, and evaluation says whether it does. So it makes no
// difference how a loop is spelled, or through which locals and modules its index travels.
package flow

import (
	"iter"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Route is the way in which a position reaches an argument.
type Route uint8

// The routes.
const (
	none      Route = iota
	Parallel        // It reads a list that has one entry for each item.
	Pick            // It picks from a shared or wrapping list.
	Placement       // The number of a replica picks from a list.
	Constant        // A constant picks from a list of items or instances.
	Number          // It is data.
)

// Use is an expression whose value follows a position.
type Use struct {
	Module *config.Module
	// Block is nil in a local or an output, which Declaration then names.
	Block       *config.Block
	Declaration config.Ref
	Attribute   syntax.Argument
	Route       Route

	// Node is the written expression. Term is what is chosen, and Rest the steps of Node that follow it.
	Node, Term syntax.Expr
	Rest       []Step
	// Live gives what the position chooses today. It is Term, or in a pinned use its fallback, which may be nil.
	Live syntax.Expr
	// List and Index are the operands of a pick. If Term is a key of a block, KeyOf refers to that.
	List, Index, KeyOf syntax.Expr
	// Whole is the arithmetic that a number is part of, and Range the cidrsubnet() or cidrhost() that takes it.
	Whole syntax.Expr
	Range *hclsyntax.FunctionCallExpr

	// Key tells the items apart. It is nil if one choice is made for all.
	Key syntax.Expr
	// Items is the same for uses whose items come from the same lists.
	Items   string
	Choices []Choice
	// Taken is unset if no instance takes the branch that the use stands in.
	Taken bool
	// Repeats is set for a number that items may share, as a remainder.
	Repeats bool
	// InLoop is set if it reads a loop's variable.
	InLoop bool
	// Catcher is the outermost try() or can() that hides its errors, or nil.
	Catcher syntax.Expr
	// Obstacle says why no pin can hold it, or is empty.
	Obstacle string

	// Pin is the table that it reads already, if IsPinned. If that holds elements of Names, Node and Live are positions in those.
	Pin   config.Ref
	Names syntax.Expr

	around []enclosure
	// outside counts the enclosures that are around Catcher too.
	outside int
	after   []Step
	// moving is set if the text lets a position reach the use, and replica if the number of a replica.
	moving, replica, wraps, guard bool
	leaves                        []leaf
	// sizes is the cidrsubnet() whose ranges get their size from the use.
	sizes *hclsyntax.FunctionCallExpr
}

// Choice is one evaluation of a use.
type Choice struct {
	Environment int // Its index among the roots that Follow was given.
	Env         eval.Env
	Instance    *eval.Instance // Nil in a local or an output.
	Key         string

	rounds []int
}

// Flow is all that positions reach.
type Flow struct {
	Uses []*Use
	// Ranges holds every call of cidrsubnet() and cidrhost(), whether or not a position reaches it.
	Ranges []*Use

	scopes map[*config.Module][]Choice
}

// Treatment says how much of a block is followed.
type Treatment uint8

// The treatments.
const (
	Followed   Treatment = iota
	Positional           // Its own instances are named by position, so only its constant picks count.
	Excluded
	Foreign // It cannot be edited, so what would need a pin is only named.
)

// Treat is given a nil block for a module's locals and outputs. If it is nil itself, only pinned uses are found.
type Treat func(*config.Module, *config.Block) Treatment

// Follow finds the uses in the environments that the root scopes stand for. Equal modules must be the same value.
func Follow(roots []*eval.Scope, treat Treat) *Flow {
	f := &Flow{scopes: map[*config.Module][]Choice{}}
	trees := make([]*config.Tree, len(roots))
	for i, root := range roots {
		trees[i] = root.Tree
	}
	text := read(trees, treat)
	if len(text.uses) == 0 {
		return f
	}
	for i, root := range roots {
		for scope := range Scopes(root) {
			f.scopes[scope.Tree.Module] = append(f.scopes[scope.Tree.Module], Choice{Environment: i, Env: scope.Env()})
		}
	}
	c := &classifier{flow: f, origins: map[originOf][]string{}}
	for _, use := range text.uses {
		treatment := Excluded
		if treat != nil {
			treatment = treat(use.Module, use.Block)
		}
		if text.trees[use.Module][0].ReadOnly {
			if treatment != Foreign || use.IsPinned() || use.Block == nil || use.Block.ForEach == nil {
				treatment = Excluded
			} else {
				treatment, use.Obstacle = Followed, "its module takes no pins; its authors add them with `tfmod migrate --pin`"
			}
		}
		if use.Block == nil && reads(use.Term, use.around, instanceLevel) {
			continue // A local has no each or count, and the engine says so.
		}
		if use.IsPinned() || treatment == Followed || treatment == Positional && !reads(use.Term, use.around, instanceLevel) {
			if f.Expand(use); len(use.Choices) > 0 {
				c.uses = append(c.uses, use)
			}
		}
	}
	for _, use := range c.classify() {
		if !slices.ContainsFunc(f.Uses, use.within) && (use.IsPinned() || text.reachesArgument(use)) {
			use.chooseKey()
			f.Uses = append(f.Uses, use)
		}
	}
	c.leaveNeighbours()
	f.Ranges = text.ranges
	return f
}

// Suspect reports whether the text of a root lets a position reach an argument.
func Suspect(root *config.Tree, treat Treat) bool {
	return len(read([]*config.Tree{root}, treat).uses) > 0
}

// Scopes visits a module instance and all below it.
func Scopes(scope *eval.Scope) iter.Seq[*eval.Scope] {
	var walk func(scope *eval.Scope, yield func(*eval.Scope) bool) bool
	walk = func(scope *eval.Scope, yield func(*eval.Scope) bool) bool {
		if !yield(scope) {
			return false
		}
		for _, block := range scope.Tree.Module.Ordered {
			if block.Addr.Mode != addr.Module || scope.Tree.Child(block.Addr) == nil {
				continue
			}
			for _, call := range scope.Expand(block.Addr).Instances {
				if !walk(call.Module(), yield) {
					return false
				}
			}
		}
		return true
	}
	return func(yield func(*eval.Scope) bool) { walk(scope, yield) }
}

// Instances lists the instances of a module, each as a Choice with nothing but its scope.
func (f *Flow) Instances(m *config.Module) []Choice { return f.scopes[m] }

// IsPinned reports whether the use reads a table already.
func (u *Use) IsPinned() bool { return u.Pin.Name != "" }

// IsSize reports whether a number is the newbits of ranges, and follows the length of a list.
func (u *Use) IsSize() bool { return u.sizes != nil }

// IsBarePosition reports whether a number is a position with no arithmetic on it.
func (u *Use) IsBarePosition() bool { return operands(u.Term) == nil }

// IsAlwaysRead reports whether a failure of the use fails its block, whatever the inputs.
func (u *Use) IsAlwaysRead() bool { return len(u.around) == 0 && u.Catcher == nil }

// VariesWithinCatcher reports whether the use reads a loop that stands inside its Catcher.
func (u *Use) VariesWithinCatcher() bool {
	return u.Catcher != nil && slices.ContainsFunc(levels(u.Term, u.around), func(level int) bool { return level >= u.outside })
}

func (u *Use) within(outer *Use) bool {
	return u.Attribute.Attribute == outer.Attribute.Attribute && outer.Route != Parallel && outer.Obstacle == "" &&
		outer.Node.Range().ContainsOffset(u.Node.Range().Start.Byte) && u.Node.Range().End.Byte <= outer.Node.Range().End.Byte
}

// ByScope groups the choices by the module instance that makes them.
func (u *Use) ByScope() iter.Seq[[]Choice] {
	return func(yield func([]Choice) bool) {
		for rest := u.Choices; len(rest) > 0; {
			end := 1
			for end < len(rest) && rest[end].Env.Scope == rest[0].Env.Scope {
				end++
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
