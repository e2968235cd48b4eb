package report

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/transform"
)

var editing = map[transform.EditKind]string{
	transform.Remove: "removing one from another list", transform.Insert: "inserting one", transform.Reorder: "reordering",
	transform.ChangeField: "changing a field", transform.RemoveInStep: "removing one from lists in step",
}

func (d Disturbance) count() int { return d.Replaced + d.Updated }

// written is the plan of the code that this run gives.
func (s Stability) written(e Edit) Disturbance {
	if s.Pinned {
		return e.Pinned
	}
	return e.Rewrite
}

// String gives the figures of the removal, and names another edit only if it is worse than they suggest.
func (s Stability) String() string {
	text := fmt.Sprintf("removing one item disturbed %s; now %d", Count(s.Before, "other object"), s.After)
	if len(s.Edits) == 0 {
		return text
	}
	shown := s.Edits[0]
	switch {
	case shown.Original.Stops && s.written(shown).Stops:
		text = "removing one item fails the plan, as it did before"
	case shown.Original.Stops:
		text = "removing one item failed the plan; now it disturbs " + Count(s.After, "other object")
	case s.written(shown).Stops:
		text = fmt.Sprintf("removing one item disturbed %s; now the plan stops while a pin names it", Count(s.Before, "other object"))
	}
	if at := slices.IndexFunc(s.Edits[1:], func(e Edit) bool { return s.written(e).count() > 0 }); at >= 0 && s.After == 0 {
		shown = s.Edits[1+at]
		text += fmt.Sprintf("; %s still disturbs %d", editing[shown.Kind], s.written(shown).count())
	}
	if shown.Pinned.count() < s.written(shown).count() {
		text += fmt.Sprintf(", and %d with --pin", shown.Pinned.count())
	}
	return text
}

// warnings lists the edits that the migration makes worse.
func (d *Document) warnings() []Note {
	var notes []Note
	for _, b := range d.Blocks {
		if b.Stability != nil && b.Stability.Warning != nil {
			notes = append(notes, *b.Stability.Warning)
		}
	}
	return notes
}

func (d *Document) warningsText(t *Terminal) {
	shown, rest := split(d.warnings(), t.serious)
	for _, note := range shown {
		t.Line(Bad, "Warning: ", note.String())
	}
	if len(rest) > 0 {
		t.Line(Bad, "Warning: ", "the like holds at "+t.some(each(rest, func(n Note) string { return n.At.String() })))
	}
	if len(shown) > 0 {
		t.blank()
	}
}

func (d *Document) warningsMarkdown(w *page) {
	if notes := d.warnings(); len(notes) > 0 {
		fmt.Fprint(w, "> [!WARNING]\n")
		bullets(w, "> ", proseOf(notes))
		fmt.Fprintln(w)
	}
}
