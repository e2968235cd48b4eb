package report

import (
	"fmt"
	"slices"
)

const (
	reviewStep       = "nothing is written yet: review the diff, then run again with --write"
	unresolvedRemedy = "check the variables; if they are right, write these moved blocks by hand, since nothing in state tells which object is which"
	scriptRemedy     = "run `tfmod moved --emit state-mv --write`, and then its script: no moved block can take an object from an address that is still declared"
)

// shared is the part that is worded as in the report of a migration.
func (d *MovedDocument) shared() *Document {
	shared := &Document{Destroys: d.Destroys, Replacements: d.Replacements, Roots: d.Roots, Notes: d.Notes, Gaps: d.Gaps, Errors: d.Errors, Summary: Summary{Destroys: len(d.Destroys)}}
	for _, root := range d.Roots {
		shared.Summary.Moves += len(root.Moves)
	}
	if len(shared.scripts()) > 0 {
		shared.Summary.Moves += len(d.StateMoves)
	}
	return shared
}

func (m Move) String() string { return m.From + " -> " + m.To }

// misplaced lists, for each environment, the moves that wait for a script.
func (d *MovedDocument) misplaced() [][]StateMove {
	if len(d.shared().scripts()) > 0 {
		return nil
	}
	return groupBy(d.StateMoves, StateMove.label)
}

func (m StateMove) label() string { return rootLabel(m.Root, m.Environment) }

func misplacedCause(moves []StateMove) string {
	return "the next plan would destroy objects that belong to other instances: " + some(each(moves, StateMove.String), 5)
}

// byHand reports whether `moved --write` leaves it as it is.
func (s Stale) byHand() bool { return !s.Own || s.Reused }

func (s Stale) String() string {
	text := s.From + " is moved to " + s.To + ", but "
	if s.Reused {
		return text + `is declared again, so the plan fails with "Moved object still exists"`
	}
	if s.Should == "" {
		return text + "it is not that object"
	}
	return text + "it is the object of " + s.Should
}

func (s Stale) remedy(written bool) string {
	switch {
	case s.Reused && s.Own:
		return "if every environment has applied that move, `tfmod moved --prune --write` deletes it; otherwise give the new block another name"
	case !s.Own:
		return "correct that block, which tfmod did not write"
	case written:
		return "repaired"
	}
	return "`tfmod moved --write` repairs it"
}

func (u Unresolved) String() string {
	return "no instance claims " + some(u.Objects, 8) + ", and no object was found for " + some(u.Instances, 8)
}

func (d *MovedDocument) text(t *Terminal) {
	shared := d.shared()
	shared.destroysText(t)
	if !d.Reversed {
		shared.inputsText(t)
	}
	d.movesText(t)
	d.mismatchesText(t)
	shared.remarksText(t)
	t.verdict(d.tally())
	if d.Written {
		t.field("written", t.some(d.Files))
	}
	t.field("next", d.nextStep())
	if d.nextStep() == reviewStep {
		t.commandToWrite()
	}
}

func (d *MovedDocument) movesText(t *Terminal) {
	var moves []string
	add := func(all []Move, place string, named bool) {
		if t.density < byKind && !named {
			moves = append(moves, each(all, Move.String)...)
			return
		}
		for _, block := range groupBy(all, func(m Move) string {
			if t.density < byKind {
				return m.From
			}
			return instanceKey.ReplaceAllString(m.From, "")
		}) {
			moves = append(moves, joined(", and ", block[0].String(), counted(len(block)-1, "other"))+" in "+place)
		}
	}
	for _, root := range d.Roots {
		add(root.Moves, root.MovesFile, len(d.Roots) > 1)
	}
	if len(d.shared().scripts()) > 0 {
		for _, group := range groupBy(d.StateMoves, StateMove.label) {
			add(each(group, func(m StateMove) Move { return m.Move }), group[0].label(), len(d.Roots) > 1 || len(d.Roots[0].Environments) > 1)
		}
	}
	t.list(Good, "move      ", moves, "block")
	t.list(Good, "script    ", d.shared().scripts(), "script")
}

func (d *MovedDocument) mismatchesText(t *Terminal) {
	stale, rest := split(d.Stale, t.serious)
	for _, s := range stale {
		t.Line(Bad, "stale     ", joined("  ", s.At.String(), rootLabel(s.Root, s.Environment)))
		t.field("why", s.String())
		t.field("next", s.remedy(d.Written))
		t.blank()
	}
	t.more(len(rest), "stale move")
	misplaced, further := split(d.misplaced(), t.serious)
	for i, moves := range misplaced {
		t.Line(Bad, "misplaced ", Count(len(moves), "object")+" in "+moves[0].label())
		t.field("why", misplacedCause(moves))
		if i == len(misplaced)-1 {
			t.field("next", scriptRemedy)
		}
		t.blank()
	}
	t.more(len(further), "environment")
	unresolved, others := split(d.Unresolved, t.serious)
	for i, u := range unresolved {
		t.Line(Warn, "unmatched ", joined("  ", u.Address, u.At.String(), rootLabel(u.Root, u.Environment)))
		t.field("why", u.String())
		if t.density == roomy || i == len(unresolved)-1 {
			t.field("next", unresolvedRemedy)
		}
		t.blank()
	}
	t.more(len(others), "block")
}

func (d *MovedDocument) tally() string {
	if d.prune && d.Written {
		return joined(", ", Count(len(d.Pruned), "applied move")+" deleted", Summary{Gaps: len(d.Gaps)}.unread(), counted(len(d.Errors), "error"))
	}
	if d.prune {
		return joined(", ", Count(len(d.Pruned), "applied move")+" to delete", counted(len(d.Errors), "error"))
	}
	if d.InStep {
		return joined("; ", "No move is missing", counted(d.Pending, "pending move")+agreeing(d.Pending),
			counted(len(d.Destroys), "destroy"), counted(len(d.Replacements), "replacement"))
	}
	shared, verb := d.shared(), " to add"
	if d.Written {
		verb = " added"
	}
	made := Count(shared.Summary.Moves, "move") + verb
	misplaced := counted(len(d.StateMoves), "misplaced object")
	if scripts := shared.scripts(); len(scripts) > 0 {
		made, misplaced = Count(shared.Summary.Moves, "move")+" in "+Count(len(scripts), "script"), ""
	}
	return joined(", ", made, misplaced, counted(len(d.Stale), "stale move"), counted(len(d.Unresolved), "unmatched block"),
		counted(len(d.Destroys), "destroy"), counted(len(d.Replacements), "replacement"), counted(len(d.Errors), "error"))
}

func agreeing(pending int) string {
	if pending == 0 {
		return ""
	}
	return " checked against state"
}

func (d *MovedDocument) nextStep() string {
	shared := d.shared()
	switch {
	case len(d.Unresolved)+len(d.misplaced()) > 0 || slices.ContainsFunc(d.Stale, func(s Stale) bool { return s.Reused || !s.Own && len(shared.scripts()) == 0 }):
		return "do not apply until what is listed above is resolved"
	case len(d.Gaps) > 0 && (d.check || d.Written || len(d.Files) == 0):
		return "do not apply until what was not read is checked too"
	case len(d.Files) > 0 && d.check:
		return "do not apply: run `tfmod moved --write` first"
	case len(d.Files) > 0 && !d.Written:
		return reviewStep
	case d.prune:
		return ""
	case d.Reversed:
		return "revert the migration, and commit the revert together with " + some(each(d.Roots, func(r Root) string { return r.MovesFile }), 5) + "; then run `tfmod moved --check`, and plan"
	case len(shared.scripts()) > 0:
		return "before any plan, move the objects in each environment with its script"
	case d.Written:
		return "plan, then apply; expect " + shared.expectedPlan()
	}
	return ""
}

func (d *MovedDocument) markdown(w *page) {
	shared := d.shared()
	fmt.Fprint(w, "## Move objects to their new keys\n\n")
	shared.destroysMarkdown(w)
	fmt.Fprintf(w, "**%s.**\n", d.tally())
	section(w, "Errors", proseOf(d.Errors))
	section(w, "Not read", proseOf(d.Gaps))
	shared.movesMarkdown(w)
	if len(shared.scripts()) > 0 {
		section(w, "Moves in scripts", each(d.StateMoves, func(m StateMove) string { return Prose(m.label()) + ": " + Code(m.From) + " to " + Code(m.To) }))
	}
	section(w, "Misplaced", each(d.misplaced(), func(moves []StateMove) string {
		return Prose(moves[0].label() + ": " + misplacedCause(moves) + "; " + scriptRemedy)
	}))
	section(w, "Stale moves", each(d.Stale, func(s Stale) string { return Prose(s.At.prefix() + s.String() + "; " + s.remedy(d.Written)) }))
	section(w, "Unmatched", each(d.Unresolved, func(u Unresolved) string { return Code(u.Address) + ": " + Prose(u.String()+"; "+unresolvedRemedy) }))
	section(w, "Notes", proseOf(d.Notes))
	if next := d.nextStep(); next != "" {
		section(w, "Next", []string{Prose(next)})
	}
}
