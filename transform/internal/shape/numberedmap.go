package shape

import "github.com/tfmod/tfmod/internal/eval"

// numberedMap is the shape count = length(M) with M[count.index]. Before Terraform 0.12,
// a map with the keys "0", "1" and so on stood in for a list.
func numberedMap(f *Family) []*Source {
	for _, m := range f.Members {
		for _, list := range m.ownLists() {
			if kind := m.d.oracle.Kind(list); kind == eval.Object || kind == eval.Map {
				whole := m.d.elements(list)
				s := firstAt(m.size.number, []*Source{whole})
				s.element = whole.element
				return []*Source{s}
			}
		}
	}
	return nil
}
