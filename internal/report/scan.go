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
		if line := lines.at(at); line != "" && t.density == roomy {
			t.unwrapped(Faint, fmt.Sprintf("  %8d | ", at.Line), line)
		}
	}
	findings := where(d.Blocks, Block.isFinding)
	if t.density == byKind {
		findings = d.blocksThatAre(transform.Migrated)
	}
	shown, rest := split(findings, t.routine)
	if t.density > roomy {
		shown = keyReasonsOnce(shown)
	}
	for _, block := range shown {
		switch what := block.Address + " is keyed by position"; t.density {
		case byKind:
			t.Line(Bold, block.At.prefix(), what)
		case terse:
			heading(block.At, positionalRule, what+"; migrate "+inOneLine(block.forecast()))
		default:
			heading(block.At, positionalRule, what)
			t.field("migrate", block.forecast())
			t.field("next", block.remedy())
			t.notes("positional", block.stillPositional())
			t.notes("note", block.Notes)
			t.blank()
		}
	}
	if len(rest) > 0 {
		t.Line(Good, "migrate   ", countedRest(len(shown), each(rest, Block.address), "block"))
	}
	if t.density == byKind {
		d.leftText(t)
	}
	if t.density > roomy {
		d.hazardsText(t)
	} else {
		hazards, rest := split(d.foldedHazards(t.Verbose), t.routine)
		for _, hazard := range hazards {
			heading(hazard.At, hazard.Rule, joined(": ", "warning", hazard.Address, hazard.Cause))
			t.field("also at", hazard.elsewhere())
			t.field("next", hazard.Remedy)
			t.blank()
		}
		t.more(len(rest), "hazard")
	}
	d.remarksText(t)
	t.verdict(d.scanTally())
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
	s, noun := d.Summary, "positional block"
	if d.Since != nil {
		noun = "new " + noun
	}
	blocks := "No " + noun + "s"
	switch {
	case d.aborted:
		blocks = "Nothing was scanned"
	case s.Findings() > 0:
		blocks = fmt.Sprintf("%s (%d can be migrated)", Count(s.Findings(), noun), s.Migrated)
	case s.Gaps+s.Errors > 0:
		blocks += " in what was read"
	}
	tally := joined(", ", blocks, counted(s.Hazards, "hazard"), counted(s.Skipped, "ignored block"), s.unread(), counted(s.Errors, "error"))
	if d.Since != nil {
		tally += fmt.Sprintf("; %s already had %s", d.Since.Revision, Count(d.Since.Findings, "finding"))
	}
	return tally
}
