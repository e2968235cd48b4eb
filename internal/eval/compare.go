package eval

import (
	"hash/maphash"
	"slices"
)

var seed = maphash.MakeSeed()

// Mix combines two hashes; the order matters.
func Mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func hashText(s string) uint64 { return maphash.String(seed, s) }

// Hash is the same for equal values, within one process. Flags play no part in it.
func (v *Value) Hash() uint64 {
	switch v.kind {
	case Null, Failure:
		return uint64(v.kind)
	case Whole:
		return v.instance.identity()
	case Primitive:
		text, _ := v.Text()
		if v.IsString() {
			return hashText(text)
		}
		if text == "-0" {
			text = "0"
		}
		return Mix(hashText(text), uint64(Primitive))
	default:
		if v.shared.hash == 0 {
			hash := Mix(uint64(v.kind), hashText(v.Op()))
			for _, key := range v.shared.keys {
				hash = Mix(hash, hashText(key))
			}
			for _, item := range v.items {
				hash = Mix(hash, item.Hash())
			}
			v.shared.hash = hash
		}
		return v.shared.hash
	}
}

// Same reports whether one value can stand for the other: they are equal in content, type
// and sensitivity, and where both were read from an instance, it is the same one.
func Same(a, b *Value) bool {
	switch {
	case a == b:
		return true
	case a.kind != b.kind, a.Hash() != b.Hash():
		return false
	case a.instance != nil && b.instance != nil && a.instance.identity() != b.instance.identity():
		return false
	case a.Len() == 0:
		return a.kind == Failure || a.Has(Secret) == b.Has(Secret)
	}
	return a.shared == b.shared && a.flags == b.flags || slices.EqualFunc(a.Items(), b.Items(), Same)
}

// position finds an element of a sequence by its hash.
func (v *Value) position(element *Value) (int, bool) {
	if v.shared.positions == nil {
		v.shared.positions = make(map[uint64]int, len(v.items))
		for i, item := range slices.Backward(v.items) {
			v.shared.positions[item.Hash()] = i
		}
	}
	i, ok := v.shared.positions[element.Hash()]
	return i, ok
}
