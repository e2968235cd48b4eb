package report

import (
	"fmt"
	"strconv"

	"github.com/tfmod/tfmod/transform"
)

// Longer lists of roots, or under one block, are cut short; the JSON report has them whole.
const notesInFull = 12

func (d *Document) text(t *Terminal) {
	if d.Command == "scan" {
		d.scanText(t)
		return
	}
	d.destroysText(t)
	d.inputsText(t)
	for _, status := range []transform.Status{transform.Migrated, transform.Left} {
		for _, block := range d.Blocks {
			if block.Status == status {
				block.text(t, d.Written)
			}
		}
	}
	d.excusedText(t)
	for _, hazard := range d.foldedHazards() {
		t.Line(Warn, "hazard    ", joined("  ", hazard.Address, hazard.At.String(), "["+hazard.Rule+"]"))
		t.field("also at", hazard.elsewhere())
		t.field("why", hazard.Cause)
		t.field("next", hazard.Remedy)
		t.blank()
	}
	d.remarksText(t)
	d.outcomeText(t)
}

func (d *Document) destroysText(t *Terminal) {
	if len(d.Destroys) == 0 {
		return
	}
	t.Line(Bad, "The next plan will destroy "+Count(len(d.Destroys), "object"), " that state has and the configuration does not:")
	for _, list := range d.destroyLists() {
		t.Line(Bold, "  "+list.heading, "")
		for _, line := range list.lines {
			t.Line(Bad, "    - ", line)
		}
	}
	t.Line(Normal, "  ", wrongInputs)
	t.blank()
}

func (d *Document) inputsText(t *Terminal) {
	var quiet []string
	for _, root := range d.Roots {
		if len(d.Roots) > notesInFull && !root.moves() {
			quiet = append(quiet, place(root.Dir, ""))
			continue
		}
		outside := ""
		if root.Outside {
			outside = "outside the given folder, but calls a module in it"
		}
		for _, environment := range root.Environments {
			t.Line(Bold, "root      ", place(root.Dir, environment.Name)+"  "+joined("; ", environment.String(), outside))
		}
		if len(root.Environments) == 0 {
			t.Line(Bold, "root      ", place(root.Dir, "")+"  "+joined("; ", "no environment was read", outside))
		}
	}
	if len(quiet) > 0 {
		t.Line(Bold, "roots     ", "without moves: "+some(quiet, 5))
	}
	if len(d.Roots) > 0 {
		t.blank()
	}
}

func (b Block) text(t *Terminal, written bool) {
	style, label := Good, "migrate   "
	if b.Status == transform.Left {
		style, label = Warn, "left      "
	} else if written {
		label = "migrated  "
	}
	t.Line(style, label, joined("  ", b.Address, b.At.String()))
	t.field("used as", some(b.callers(), 5))
	t.field("why", b.why())
	t.field("next", b.remedy())
	if b.Status == transform.Migrated {
		t.field("key", b.keyText())
		t.field("why", b.KeyReason)
		t.field("moves", strconv.Itoa(b.Moves))
		if b.Stability != nil {
			t.field("stability", b.Stability.String())
		}
		if b.Pinned {
			t.field("pinned", "today's values are written down by key; a new item needs an entry")
		}
	}
	t.notes("positional", b.stillPositional())
	if b.PinHelps && !b.Pinned {
		t.field("tip", pinAdvice)
	}
	t.notes("note", b.Notes)
	t.blank()
}

func (b Block) keyText() string {
	key := oneLine(b.Key)
	if b.Source != "" && key != "" {
		key += ", for each item of " + oneLine(b.Source)
	}
	return key
}

func (t *Terminal) notes(label string, notes []Note) {
	for _, note := range notes[:min(len(notes), notesInFull)] {
		t.field(label, note.String())
		label = ""
	}
	if rest := notes[min(len(notes), notesInFull):]; len(rest) > 0 {
		t.field("", "also at "+some(each(rest, func(n Note) string { return n.At.String() }), 50))
	}
}

// excusedText gives one line to each block that is meant to stay.
func (d *Document) excusedText(t *Terminal) {
	for _, block := range d.Blocks {
		if !block.isFinding() {
			t.Line(Faint, fmt.Sprintf("%-10s", block.Status), joined("  ", block.Address, block.At.String(), block.why()))
		}
	}
	if d.Summary.Skipped+d.Summary.Pools > 0 {
		t.blank()
	}
}

func (d *Document) remarksText(t *Terminal) {
	for _, note := range d.Notes {
		t.Line(Bold, "note      ", note.String())
	}
	if len(d.Notes) > 0 {
		t.blank()
	}
	for _, reason := range d.Errors {
		t.Error(reason)
		t.blank()
	}
}

func (d *Document) outcomeText(t *Terminal) {
	s := d.Summary
	if s.Findings()+s.Skipped+s.Errors+s.Files+s.Destroys == 0 {
		t.Line(Good, "Nothing to migrate: ", joined("; ", "no block is keyed by its position in a list", counted(s.Hazards, "hazard")))
		return
	}
	if s.Findings()+s.Skipped+s.Files+s.Destroys+len(d.Verifications) == 0 {
		t.Line(Bold, "Nothing is changed.", "")
		return
	}
	t.Line(Bold, d.tally()+".", "")
	if d.Proof.Expressions > 0 && s.Files > 0 {
		t.field("proof", d.Proof.String())
	}
	for _, verification := range d.Verifications {
		t.field("real plan", verification.String())
	}
	switch {
	case d.Withheld:
		t.field("next", "--strict allows no change while a block is left or a destroy is ahead: settle those, or leave it out")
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

func (d *Document) nextStepText(t *Terminal) {
	if !d.Written {
		if d.Summary.Errors == 0 {
			t.field("next", "nothing is written yet: review the diff of "+Count(d.Summary.Files, "file")+", then run again with --write")
		} else {
			t.field("next", "nothing is written: mend what failed; the diff covers only the rest")
		}
		return
	}
	t.field("written", some(d.Files, 10))
	if scripts := d.scripts(); len(scripts) > 0 {
		t.field("first", "before any plan, move the objects in each environment with its script: "+some(scripts, 10))
	}
	t.field("next", "plan, then apply; expect "+d.expectedPlan())
	t.field("undo", "once applied, a git revert alone would replace every moved object: use `tfmod moved --reverse`")
}
