package report

import (
	"fmt"
	"strconv"

	"github.com/tfmod/tfmod/transform"
)

// markdown writes the description of a pull request.
func (d *Document) markdown(w *page) {
	if d.Command == CommandScan {
		fmt.Fprintf(w, "## tfmod scan\n\n%s.\n", Prose(d.scanTally()))
		alerts := d.blockAlerts()
		for _, h := range d.foldedHazards(false) {
			alerts = append(alerts, h.alert())
		}
		section(w, "Findings", each(alerts, alert.markdown))
		section(w, "Not read", proseOf(d.Gaps))
		section(w, "Errors", proseOf(d.Errors))
		return
	}
	fmt.Fprintf(w, "## %s\n\n", title)
	d.destroysMarkdown(w)
	d.warningsMarkdown(w)
	changed := d.Summary.Files > 0 && !d.Withheld
	if changed {
		fmt.Fprint(w, "Removing or reordering one item of a list replaced the objects after it. With keys taken from the items, an edit touches that item alone.\n\n")
	}
	fmt.Fprintf(w, "**%s.**\n", d.tally())
	if disturbance := d.disturbance(); disturbance != "" {
		fmt.Fprintf(w, "\nStability: %s.\n", disturbance)
	}
	if d.Withheld {
		fmt.Fprint(w, "\nNothing is changed: `--strict` allows no change while a block is left or a destroy is ahead.\n")
	}
	section(w, "Errors", proseOf(d.Errors))
	section(w, "Not read", proseOf(d.Gaps))
	if changed {
		d.keysMarkdown(w)
		d.movesMarkdown(w)
		d.proofMarkdown(w)
	}
	d.remainderMarkdown(w)
	if changed {
		d.stepsMarkdown(w)
	}
}

func (a alert) markdown() string { return Code(a.rule) + " " + Prose(a.at.prefix()+a.message) }

func section(w *page, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n### %s\n\n", heading)
		bullets(w, "", items)
	}
}

func bullets(w *page, indent string, items []string) {
	for _, item := range items[:min(len(items), w.items)] {
		fmt.Fprintf(w, "%s- %s\n", indent, item)
	}
	if len(items) > w.items {
		fmt.Fprintf(w, "%s- and %d more, which `--format json` lists\n", indent, len(items)-w.items)
	}
}

func proseOf[T fmt.Stringer](items []T) []string {
	return each(items, func(item T) string { return Prose(item.String()) })
}

func (d *Document) destroysMarkdown(w *page) {
	defer replacementsMarkdown(w, d.Replacements)
	if len(d.Destroys) == 0 {
		return
	}
	fmt.Fprintf(w, "> [!CAUTION]\n> The next plan will destroy %s that state has and the configuration does not.\n", Count(len(d.Destroys), "object"))
	lists, others := split(d.destroyLists(), w.items)
	for _, list := range lists {
		fmt.Fprintf(w, "> - %s\n", Prose(list.heading))
		bullets(w, ">   ", each(list.lines, Prose))
	}
	if len(others) > 0 {
		fmt.Fprintf(w, "> - and in %s, which `--format json` lists\n", Count(len(others), "more environment"))
	}
	fmt.Fprintf(w, ">\n> %s\n\n", Prose(wrongInputs))
}

func (d *Document) keysMarkdown(w *page) {
	if d.Summary.Migrated == 0 {
		return
	}
	fmt.Fprint(w, "\n### Keys\n\n", Row("Block", "Key", "Why", "Moves", "Stability"), Row("---", "---", "---", "--:", "---"))
	rows := 0
	for _, b := range d.Blocks {
		if b.Status != transform.Migrated {
			continue
		}
		if rows++; rows > w.items {
			fmt.Fprint(w, Row(fmt.Sprintf("and %d more", d.Summary.Migrated-w.items), "", "", "", ""))
			break
		}
		fmt.Fprint(w, Row(joined(" at ", Code(b.Address), Code(b.At.String())), Code(oneLine(b.Key)), Prose(b.KeyReason), strconv.Itoa(b.Moves), joined("; ", b.stability(), b.pins())))
	}
	fmt.Fprintf(w, "\n%s\n", keyWarning)
}

func (d *Document) movesMarkdown(w *page) {
	var roots, moves []string
	for _, root := range d.Roots {
		if !root.moves() {
			continue
		}
		for _, environment := range root.Environments {
			roots = append(roots, Prose(rootLabel(root.Dir, environment.Name)+": "+environment.String()))
		}
		if root.MovesFile != "" {
			roots = append(roots, Count(len(root.Moves), "move")+" in "+Code(root.MovesFile))
		}
		for _, move := range root.Moves[:min(len(root.Moves), w.items-len(moves))] {
			moves = append(moves, Row(Code(root.Dir), Code(move.From), Code(move.To)))
		}
	}
	section(w, "Moves", roots)
	if len(moves) == 0 {
		return
	}
	summary := Count(len(moves), "move")
	if len(moves) < d.Summary.Moves {
		summary = fmt.Sprintf("The first %d of %s", len(moves), Count(d.Summary.Moves, "move"))
	}
	fmt.Fprintf(w, "\n<details><summary>%s</summary>\n\n%s%s%s\n</details>\n", summary, Row("Root", "From", "To"), Row("---", "---", "---"), joined("", moves...))
}

func (d *Document) proofMarkdown(w *page) {
	var items []string
	if d.Proof.Expressions > 0 {
		items = append(items, "Offline: "+d.Proof.String())
	}
	if d.unchecked() {
		items = append(items, "**The moves are "+uncheckedTag+".** Read the plan before you apply")
	}
	section(w, "Proof", append(items, proseOf(d.Verifications)...))
}

// remainderMarkdown lists what the migration does not cure.
func (d *Document) remainderMarkdown(w *page) {
	var positional, left, notes []string
	for _, b := range d.Blocks {
		about := func(n Note) string { return Code(b.Address) + ": " + Prose(n.String()) }
		positional = append(positional, each(b.stillPositional(), about)...)
		notes = append(notes, each(b.Notes, about)...)
		if b.Status == transform.Left || b.Status == transform.Skipped {
			left = append(left, joined(": ", joined(" at ", Code(b.Address), Code(b.At.String()))+" is "+string(b.Status), Prose(joined("; ", b.why(), b.remedy()))))
		}
	}
	section(w, "Still positional", positional)
	if d.pinHelps() {
		fmt.Fprintf(w, "\n%s.\n", Prose(pinAdvice))
	}
	section(w, "Not migrated", left)
	section(w, "Other causes of replacements", each(d.foldedHazards(false), func(h copiedHazard) string {
		return Code(h.Rule) + " " + Prose(h.At.prefix()+h.sentence())
	}))
	section(w, "Notes", append(notes, proseOf(d.Notes)...))
}

func (d *Document) stepsMarkdown(w *page) {
	var steps []string
	for _, script := range d.scripts() {
		steps = append(steps, "Before any plan, move the objects of its environment with "+Code(script)+".")
	}
	fmt.Fprint(w, "\n### Before you merge\n\n")
	bullets(w, "", steps)
	fmt.Fprintf(w, "- Plan every environment, and expect %s.\n", d.expectedPlan())
	fmt.Fprint(w, "- If someone has applied an edit of a list since this was written, the moves are stale: `tfmod moved --check` tells.\n")
	if len(steps) > 0 {
		fmt.Fprint(w, "\n### Going back\n\nRun each script that has run with `--reverse`, and revert this change. A revert alone destroys and recreates every moved object.\n")
		return
	}
	fmt.Fprint(w, `
### Going back

Until it is applied, revert this change like any other.

> [!WARNING]
> After the apply, a `+"`git revert`"+` alone destroys and recreates every moved object.
> Use `+"`tfmod moved --reverse`"+`, which gives the moves back, and plan before you apply.
`)
}
