package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
)

// A label is what an address has to share with another to break a tie between twins.
var labels = []func(addr.Path) string{
	func(at addr.Path) string { return at.Last().Block.Name + keysText(at) },
	keysText,
	func(at addr.Path) string { return at.Last().Block.Name },
	// Folded blocks often take their old names as keys.
	func(at addr.Path) string { return cmp.Or(at.Last().Key.Text(), at.Last().Block.Name) },
}

// withItsModule is where an object goes if it follows the others of its module instance.
func (r *relocator) withItsModule(at addr.Path) string {
	for i := 1; i < len(at); i++ {
		if to, moved := r.modules[at[:i].String()]; moved {
			return to.Join(at[i:]).String()
		}
	}
	return at.String()
}

// noteModule records where an identified object went from a module instance that is not declared.
func (r *relocator) noteModule(f *fit, to addr.Path) {
	if inner := f.at[f.Depth:]; (f.identified || f.ofItem) && len(inner) > 0 && len(to) > len(inner) && slices.Equal(to[len(to)-len(inner):], inner) {
		r.modules[f.at[:f.Depth].String()] = to[:len(to)-len(inner)]
	}
}

func keysText(at addr.Path) string {
	var text strings.Builder
	for _, step := range at {
		text.WriteString(step.Key.String())
	}
	return text.String()
}

func noLabel(addr.Path) string { return "" }
