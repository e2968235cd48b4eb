package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/statetree"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Moves is a second opinion on the matching, by a rule too simple to share its faults: no object may end
// up anywhere else while it has all the arguments of an instance that gets none like it.
// keys gives each instance its new key, and objects is what state holds of one resource block after the moves.
func Moves(block *config.Block, instances []*eval.Instance, keys map[addr.Key]addr.Key, objects map[addr.Key]*statetree.Node) *finding.Reason {
	if len(instances) == 0 || len(objects) == 0 {
		return nil
	}
	names := slices.DeleteFunc(instances[0].ArgumentNames(), func(name string) bool {
		_, ignored := block.Ignores(name)
		return ignored || block.Body.Attributes[name] == nil || !syntax.Uses(block.Body.Attributes[name].Expr, "count", "each")
	})
	wanted := make(map[addr.Key]uint64, len(instances))
	var compared []string
	for _, name := range names {
		values := make([]uint64, 0, len(instances))
		known := true
		for _, instance := range instances {
			// What comes from the position fits the instance that stands there now, whoever's object it is.
			v := instance.Argument(name)
			if known = v.Known() && !v.Holds(eval.Positional); !known {
				break
			}
			values = append(values, digest(v))
		}
		if known {
			compared = append(compared, name)
			for i, instance := range instances {
				wanted[keys[instance.Key]] = eval.Mix(wanted[keys[instance.Key]], values[i])
			}
		}
	}
	// A block that stores only settings may have had them exchanged.
	if !namesItems(instances, keys, compared) {
		return nil
	}
	has := make(map[addr.Key]uint64, len(objects))
	for at, node := range objects {
		for _, name := range compared {
			var stored uint64
			if v, ok := node.Objects[0].Attribute(name); ok {
				stored = digest(eval.FromCty(v))
			}
			has[at] = eval.Mix(has[at], stored)
		}
	}
	waiting := map[uint64]addr.Key{}
	for at, want := range wanted {
		if has[at] != want {
			waiting[want] = at
		}
	}
	for at, stored := range has {
		if owner, ok := waiting[stored]; ok && wanted[at] != stored {
			return &finding.Reason{
				Code: finding.CodeNotProven, At: block.At(), Remedy: "report this as a fault of tfmod",
				Cause: fmt.Sprintf("the moves are not proven: the object that has the arguments of %s%s would get another key", block.Addr, owner),
			}
		}
	}
	return nil
}

// namesItems reports whether the arguments hold a word of each instance's key.
func namesItems(instances []*eval.Instance, keys map[addr.Key]addr.Key, arguments []string) bool {
	const looked = 8
	return !slices.ContainsFunc(instances[:min(len(instances), looked)], func(instance *eval.Instance) bool {
		return !slices.ContainsFunc(arguments, func(name string) bool {
			return holdsPart(instance.Argument(name), strings.Split(keys[instance.Key].Text(), "/"))
		})
	})
}

func holdsPart(v *eval.Value, parts []string) bool {
	text, _ := v.Text()
	return slices.ContainsFunc(parts, func(part string) bool { return part != "" && strings.Contains(text, part) }) ||
		slices.ContainsFunc(v.Items(), func(item *eval.Value) bool { return holdsPart(item, parts) })
}

// digest is the same for a value as it is configured and as it is stored: types and nulls play no part.
func digest(v *eval.Value) uint64 {
	if text, ok := v.Text(); ok {
		return eval.String(text).Hash()
	}
	var sum uint64
	for i := range v.Len() {
		inner := digest(v.At(i))
		switch {
		case inner == 0:
		case v.IsMapping():
			sum += eval.Mix(eval.String(v.Keys()[i]).Hash(), inner)
		default:
			sum += eval.Mix(uint64(i), inner)
		}
	}
	return sum
}
