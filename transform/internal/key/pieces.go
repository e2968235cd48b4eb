package key

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
)

// wholeStrings takes each string whole, unless a piece of it makes the better key.
func (all *items) wholeStrings() reads {
	whole, needed := slices.Clone(all.traced), []path{}
	for i, r := range all.traced {
		at := r.from.parserAt()
		if at < 0 || r.from.isDecoded() || slices.ContainsFunc(needed, r.from.startsWith) {
			continue
		}
		if all.needPieces(r.from[:at]) {
			needed = append(needed, r.from[:at])
		} else {
			whole[i].strand = r.unparsed()
		}
	}
	return whole
}

func (p path) isDecoded() bool {
	return slices.ContainsFunc(p, func(s step) bool { return s.yield() == aDocument })
}

// isPiece reports whether a path leads to one fixed piece of a string.
func (p path) isPiece() bool {
	at := p.parserAt()
	return at >= 0 && !slices.Contains(p[at:], anyElement) && p[len(p)-1].yield() != thePieces
}

func (r read) tellsWhich() bool { return r.identifies() || r.namesObject() }

// updates reports whether the read is of a setting that changes in place.
func (r read) updates() bool { return !r.tellsWhich() && !r.isProse() && r.how != derived }

// needPieces reports whether only pieces of a string identify an object, while more of it is read.
func (all *items) needPieces(text path) bool {
	own := all.traced.where(func(r read) bool { return r.origin == theItem && (r.from.startsWith(text) || text.startsWith(r.from)) })
	var identifying []path
	for _, r := range own.where(read.tellsWhich) {
		if !r.from.isPiece() {
			return false
		}
		if !slices.ContainsFunc(identifying, r.from.startsWith) {
			identifying = append(identifying, r.from)
		}
	}
	others := own.where(func(r read) bool { return !slices.ContainsFunc(identifying, r.from.startsWith) })
	if len(identifying) == 0 {
		// Several pieces are the fields of an item that has no name.
		pieces := others.where(func(r read) bool { return r.from.isPiece() && r.updates() })
		return pieces.any(func(r read) bool { return !slices.Equal(r.from, pieces[0].from) })
	}
	// The pieces of a list never overlap. Others may be all of the string, as where a name is only tidied.
	apart := others.any(func(r read) bool { return r.from.isPiece() && r.from[len(text)].yield() == thePieces })
	return apart || others.any(func(r read) bool { return r.updates() || r.from.isPiece() }) && all.holdsMore(text, identifying)
}

// holdsMore reports whether the string of some real item has letters or digits beyond those of the pieces.
func (all *items) holdsMore(text path, pieces []path) bool {
	return slices.ContainsFunc(all.some(), func(item *eval.Value) bool {
		rest := letters(all.textAt(text, item))
		for _, piece := range pieces {
			rest -= letters(all.textAt(piece, item))
		}
		return rest > 0 && !item.Has(eval.Sampled)
	})
}

func (all *items) textAt(p path, item *eval.Value) string {
	v := p.in(all.Instances[0].Scope, item)
	text, _ := v.Text()
	return text
}

func letters(text string) (n int) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

// hasBlurredName reports whether a piece that no key can repeat identifies the object, while the rest changes in place.
func (p part) hasBlurredName() bool {
	identifying := p.reads.where(read.tellsWhich)
	return len(identifying) > 0 && !identifying.any(func(r read) bool { return !r.blurred }) && p.reads.any(read.updates)
}

// isSecretPiece reports whether a part holds a credential that only the text around it gives away.
func (all *items) isSecretPiece(p part) bool {
	at := p.path.parserAt()
	return at >= 0 && p.base == all.root && slices.ContainsFunc(all.some(), func(item *eval.Value) bool {
		return slices.ContainsFunc(secret.Within(all.textAt(p.path[:at], item)), func(credential string) bool {
			return strings.Contains(all.textAt(p.path, item), credential)
		})
	})
}
