package report

import (
	"fmt"

	"github.com/tfmod/tfmod/transform"
)

const positionalRule = "positional-block"

func (d *Document) scanText(t *Terminal) {
	var lines sourceLines
	heading := func(at Location, rule, text string) {
		t.Line(Bold, at.prefix(), text+" ["+rule+"]")
		if line := lines.at(at); line != "" {
			t.Line(Faint, fmt.Sprintf("  %8d | ", at.Line), line)
		}
	}
	for _, block := range d.Blocks {
		if !block.isFinding() {
			continue
		}
		heading(block.At, positionalRule, block.Address+" is keyed by position")
		t.field("migrate", block.forecast())
		t.field("next", block.remedy())
		t.notes("positional", block.stillPositional())
		t.notes("note", block.Notes)
		t.blank()
	}
	for _, hazard := range d.foldedHazards() {
		heading(hazard.At, hazard.Rule, joined(": ", "warning", hazard.Address, hazard.Cause))
		t.field("also at", hazard.elsewhere())
		t.field("next", hazard.Remedy)
		t.blank()
	}
	d.remarksText(t)
	t.Line(Bold, d.scanTally()+".", "")
	if d.Summary.Migrated > 0 {
		t.field("next", "`tfmod migrate` shows the rewrite; a comment `# tfmod:ignore reason` above a block silences it")
	}
}

// forecast says what migrate would do with a positional block.
func (b Block) forecast() string {
	switch {
	case b.Status != transform.Migrated:
		return joined(": ", "would leave it", b.why())
	case b.Key == "":
		return joined(": ", "would key it by its items", b.KeyReason)
	}
	return joined(": ", "would key it by "+b.keyText(), b.KeyReason)
}

func (d *Document) scanTally() string {
	s, blocks := d.Summary, "No positional blocks"
	if s.Findings() > 0 {
		blocks = fmt.Sprintf("%s (%d can be migrated)", Count(s.Findings(), "positional block"), s.Migrated)
	}
	return joined(", ", blocks, counted(s.Hazards, "hazard"), counted(s.Skipped, "ignored block"), counted(s.Errors, "error"))
}
