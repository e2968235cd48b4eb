package report

import "fmt"

func (d *Document) text(t *Terminal) {
	if d.Command == CommandScan {
		d.scanText(t)
		return
	}
	d.destroysText(t)
	d.warningsText(t)
	d.inputsText(t)
	d.migratedText(t)
	d.leftText(t)
	d.excusedText(t)
	d.hazardsText(t)
	d.remarksText(t)
	d.outcomeText(t)
}

func (d *Document) destroysText(t *Terminal) {
	defer replacementsText(t, d.Replacements)
	if len(d.Destroys) == 0 {
		return
	}
	t.Line(Bad, "The next plan will destroy "+Count(len(d.Destroys), "object"), " that state has and the configuration does not:")
	lists, others := split(d.destroyLists(), t.serious)
	for _, list := range lists {
		t.Line(Bold, "  "+list.heading, "")
		limit := t.serious
		if t.density == byKind {
			limit = max(limit/len(lists), 1)
		}
		lines, rest := split(list.lines, limit)
		for _, line := range lines {
			t.Line(Bad, "    - ", line)
		}
		if len(rest) > 0 {
			t.Line(Bad, "    - ", fmt.Sprintf("and %d more", len(rest)))
		}
	}
	if len(others) > 0 {
		t.Line(Bold, "  and in "+Count(len(others), "more environment"), "")
	}
	t.Line(Normal, "  ", wrongInputs)
	t.blank()
}

func (d *Document) inputsText(t *Terminal) {
	const quietInFull = 12
	var lines, quiet []string
	for _, root := range d.Roots {
		if !t.Verbose && len(d.Roots) > quietInFull && !root.moves() {
			quiet = append(quiet, rootLabel(root.Dir, ""))
			continue
		}
		outside := ""
		if root.Outside {
			outside = "outside the given folder, but calls a module in it"
		}
		for _, environment := range root.Environments {
			lines = append(lines, rootLabel(root.Dir, environment.Name)+"  "+joined("; ", environment.String(), outside))
		}
		if len(root.Environments) == 0 {
			lines = append(lines, rootLabel(root.Dir, "")+"  "+joined("; ", "no environment was read", outside))
		}
	}
	lines, rest := split(lines, max(t.routine/2, 1))
	for _, line := range lines {
		t.Line(Bold, "root      ", line)
	}
	if len(rest) > 0 {
		t.Line(Bold, "roots     ", joined("; ", Count(len(rest), "more environment"), counted(len(quiet), "idle root")))
	} else if len(quiet) > 0 {
		t.Line(Bold, "roots     ", "without moves: "+some(quiet, 5))
	}
	if len(d.Roots) > 0 {
		t.blank()
	}
}

func (d *Document) remarksText(t *Terminal) {
	notes, rest := split(d.Notes, max(t.routine, 1))
	for _, note := range notes {
		t.Line(Bold, "note      ", note.String())
	}
	t.more(len(rest), "note")
	if len(d.Notes) > 0 {
		t.blank()
	}
	t.reasons(Warn, notRead, d.unshownGaps())
	t.reasons(Bad, "error: ", d.Errors)
}

// unshownGaps leaves out those that a block which is left gives as its reason.
func (d *Document) unshownGaps() []Reason {
	shown := map[Reason]bool{}
	for _, b := range d.Blocks {
		if b.Reason != nil {
			shown[*b.Reason] = true
		}
	}
	return where(d.Gaps, func(gap Reason) bool { return !shown[gap] })
}

// reasons prints errors or gaps, and those of one code once if there is no room for all.
func (t *Terminal) reasons(style Style, label string, reasons []Reason) {
	groups, rest := split(groupBy(reasons, func(r Reason) string {
		if t.density == byKind {
			return r.Code
		}
		return r.String()
	}), t.serious)
	for _, group := range groups {
		if t.density == terse {
			t.Line(style, label, inOneLine(group[0].String()))
			continue
		}
		t.reason(style, label, group[0])
		if len(group) > 1 && t.density == byKind {
			t.field("likewise", some(each(group[1:], func(r Reason) string { return joined("", r.At.String(), r.causeIfNowhere()) }), 3))
		}
		t.blank()
	}
	t.more(len(rest), "kind")
}

func (r Reason) causeIfNowhere() string {
	if r.At.File != "" {
		return ""
	}
	return oneLine(r.Cause)
}

func (d *Document) outcomeText(t *Terminal) {
	s := d.Summary
	if s.Findings()+s.Skipped+s.Errors+s.Gaps+s.Files+s.Destroys == 0 {
		t.Line(Good, "Nothing to migrate: ", joined("; ", "no block is keyed by its position in a list", counted(s.Hazards, "hazard")))
		t.folded()
		return
	}
	if s.Findings()+s.Skipped+s.Files+s.Destroys+len(d.Verifications) == 0 {
		t.verdict(joined(", but ", "Nothing is changed", s.unread()))
		return
	}
	t.verdict(d.tally())
	if simulated := where(d.Blocks, func(b Block) bool { return b.Stability != nil }); len(simulated) > 1 || t.density >= terse {
		t.field("stability", d.disturbance())
	}
	if t.density > roomy && d.pinHelps() {
		t.field("tip", pinAdvice)
	}
	if d.Proof.Expressions > 0 && s.Files > 0 {
		t.field("proof", d.Proof.String())
	}
	d.verificationsText(t)
	switch {
	case d.Withheld:
		t.field("next", "--strict allows no change while a block is left or a destroy is ahead: deal with those, or leave it out")
		return
	case s.Files == 0:
		t.field("files", "none changed")
		return
	}
	if d.unchecked() {
		t.field("careful", "the moves are "+uncheckedTag+": read the plan before you apply")
	}
	if s.Migrated > 0 {
		t.field("keys", keyWarning)
	}
	d.nextStepText(t)
}

func (d *Document) verificationsText(t *Terminal) {
	harmful := where(d.Verifications, func(v Verification) bool { return len(v.Caused) > 0 })
	harmless := where(d.Verifications, func(v Verification) bool { return len(v.Caused) == 0 })
	shown, rest := split(append(harmful, harmless...), max(t.routine, 1))
	for _, verification := range shown {
		t.field("real plan", verification.String())
	}
	if len(rest) > 0 {
		t.field("", "and "+Count(len(rest), "more plan"))
	}
}

func (d *Document) nextStepText(t *Terminal) {
	switch {
	case d.Written:
		t.field("written", t.some(d.Files))
	case d.Summary.Errors == 0:
		t.field("next", "nothing is written yet: review the diff of "+Count(d.Summary.Files, "file")+", then run again with --write")
		t.commandToWrite()
	default:
		t.field("next", "nothing is written: mend what failed; the diff covers only the rest")
	}
	switch scripts := d.scripts(); {
	case len(scripts) > 0:
		t.field("then", "before any plan, which would destroy them, move the objects in each environment with its script: "+t.some(scripts))
		t.field("undo", "run each script with --reverse, and revert the change")
	case d.Written:
		t.field("next", "plan, then apply; expect "+d.expectedPlan())
		t.field("undo", "once applied, a git revert alone would replace every moved object: use `tfmod moved --reverse`")
	}
}
