package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

func standingLabel(command string, standing Standing, written bool) string {
	label := strings.ReplaceAll(string(standing), "-", " ")
	if standing == Migrated && !written {
		label = "to migrate"
	}
	if command == CommandMoved {
		return strings.ReplaceAll(label, "migrate", "move")
	}
	return label
}

// urgency is 0 for a repository that needs no look.
func (r Repository) urgency() int {
	switch s := r.Summary; {
	case s.Destroys+s.Replacements > 0:
		return 4
	case s.Errors > 0:
		return 3
	case s.Left+s.Gaps+len(r.Hazards) > 0 || r.Withheld || r.Replaces != "":
		return 2
	case r.Standing != Unchanged:
		return 1
	}
	return 0
}

// notable lists the repositories that need a look: by name, or the most urgent first if not all can be shown.
func (f *Fleet) notable(room int) []Repository {
	notable := where(f.Repositories, func(r Repository) bool { return r.urgency() > 0 })
	if len(notable) > room {
		slices.SortStableFunc(notable, func(a, b Repository) int { return b.urgency() - a.urgency() })
	}
	return notable
}

// column is one of the summary's table.
type column struct {
	title, align string
	cell         func(Repository) string
}

func (f *Fleet) columns(name func(string) string) []column {
	number := func(title string, of func(Summary) int) column {
		return column{title, "--:", func(r Repository) string {
			s := r.Summary
			if s.Files == 0 && f.Subcommand != CommandScan {
				s.Migrated, s.Moves = 0, 0
			}
			return strconv.Itoa(of(s))
		}}
	}
	columns := []column{
		{"Repository", "---", func(r Repository) string { return name(r.Name) }},
		{"Status", "---", func(r Repository) string { return standingLabel(f.Subcommand, r.Standing, f.Write) }},
	}
	left := number("Left", func(s Summary) int { return s.Left })
	switch f.Subcommand {
	case CommandScan:
		return append(columns, number("Blocks", Summary.Findings), left, number("Hazards", func(s Summary) int { return s.Hazards }))
	case CommandMigrate:
		columns = append(columns, number("Blocks", func(s Summary) int { return s.Migrated }))
	}
	columns = append(columns, number("Moves", func(s Summary) int { return s.Moves }), left, number("Destroys", func(s Summary) int { return s.Destroys }))
	if slices.ContainsFunc(f.Repositories, func(r Repository) bool { return r.Branch != "" }) {
		columns = append(columns, column{"Branch", "---", func(r Repository) string { return cmp.Or(name(r.Branch), "-") }})
	}
	return columns
}

func (f *Fleet) tally() string {
	var parts []string
	for _, standing := range standings {
		if n := f.Totals[standing]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, standingLabel(f.Subcommand, standing, f.Write)))
		}
	}
	if f.Pending > 0 {
		parts = append(parts, fmt.Sprintf("%d not reached", f.Pending))
	}
	if harmed := where(f.Repositories, func(r Repository) bool { return r.Summary.Destroys > 0 }); len(harmed) > 0 {
		parts = append(parts, fmt.Sprintf("%d with destroys ahead", len(harmed)))
	}
	return joined(": ", Count(len(f.Repositories)+f.Pending, "repository"), strings.Join(parts, ", "))
}

// remarks says what in a repository needs a person, in at most limit sentences of each kind.
func (r Repository) remarks(limit int) []string {
	var remarks []string
	if r.Summary.Destroys > 0 {
		remarks = append(remarks, "the next plan will destroy "+Count(r.Summary.Destroys, "object")+"; its report lists them")
	}
	if r.Summary.Replacements > 0 {
		remarks = append(remarks, "the next plan may replace "+Count(r.Summary.Replacements, "object")+"; its report lists them")
	}
	if r.Withheld {
		remarks = append(remarks, "--strict allows no change while a block is left or a destroy is ahead")
	}
	if r.Replaces != "" {
		remarks = append(remarks, "the branch was out of date and is made anew; if you pushed the old one, push this with --force")
	}
	said, more := map[string]bool{}, r.Summary.Errors+r.Summary.Gaps+r.Summary.Left
	reasons := func(label string, all []Reason) {
		shown, _ := split(all, limit)
		for _, reason := range shown {
			remarks, said[reason.String()] = append(remarks, label+inOneLine(reason.String())), true
		}
		more -= len(shown)
	}
	reasons("failed: ", r.Errors)
	reasons(notRead, r.Gaps)
	left, _ := split(r.Left, limit)
	for _, block := range left {
		why := block.String()
		if said[why] {
			why = "as above"
		}
		remarks, said[block.String()] = append(remarks, "left "+block.Address+": "+why), true
	}
	hazards, rest := split(r.Hazards, limit)
	for _, h := range hazards {
		remarks = append(remarks, "hazard: "+h.At.prefix()+copiedHazard{Hazard: h}.sentence())
	}
	if more += len(rest) - len(left); more > 0 {
		remarks = append(remarks, fmt.Sprintf("%d more in its report", more))
	}
	return remarks
}

func (f *Fleet) text(t *Terminal) {
	rows := t.serious
	if t.density == byKind {
		rows += t.routine
	}
	notable := f.notable(rows)
	f.tableText(t, notable, rows)
	remarked, rest := split(where(notable, func(r Repository) bool { return r.urgency() > 1 }), t.serious)
	for _, r := range remarked {
		if t.density >= terse {
			t.Line(Normal, "", r.Name+": "+r.remarks(1)[0])
			continue
		}
		limit := 3
		if t.Verbose {
			limit = t.serious
		}
		t.Line(Bold, r.Name, "")
		for _, remark := range r.remarks(limit) {
			t.Line(Normal, "  ", remark)
		}
		t.blank()
	}
	if len(rest) > 0 {
		t.Line(Normal, "", "and remarks on "+Count(len(rest), "more repository"))
	}
	t.verdict(f.tally())
	t.notes("note", each(f.Notes, func(text string) Note { return Note{Text: text} }))
	t.field("reports", f.Out)
	switch changed := f.Totals[Migrated]+f.Totals[Partial] > 0; {
	case f.Pending > 0:
		t.field("next", "run the same command again to resume")
	case f.Subcommand == CommandScan:
	case changed && f.Write:
		t.field("next", "plan each repository and expect only moves; nothing is pushed")
	case changed:
		t.field("next", "nothing is written yet: review the patches, then run again with --write")
		t.commandToWrite()
	}
}

func (f *Fleet) tableText(t *Terminal, notable []Repository, rows int) {
	if len(notable) == 0 {
		return
	}
	table, columns := tabwriter.NewWriter(t.W, 0, 0, 2, ' ', 0), f.columns(Plain)
	fmt.Fprintln(table, strings.ToUpper(strings.Join(each(columns, func(c column) string { return c.title }), "\t")))
	shown, rest := split(notable, rows)
	for _, r := range shown {
		fmt.Fprintln(table, strings.Join(each(columns, func(c column) string { return c.cell(r) }), "\t"))
	}
	_ = table.Flush() // The buffered writer below keeps its error.
	if len(rest) > 0 {
		t.Line(Normal, "", "and "+Count(len(rest), "more repository"))
	}
	fmt.Fprintln(t.W)
}

func (f *Fleet) markdown(w *page) {
	// A summary is a file to look repositories up in, so its table gets more room than a list does.
	rows := 20 * w.items
	fmt.Fprintf(w, "## %s\n\n**%s.**\n", joined(", shard ", "tfmod bulk", f.Shard), f.tally())
	notable, columns := f.notable(rows), f.columns(Code)
	if len(notable) > 0 {
		fmt.Fprint(w, "\n", Row(each(columns, func(c column) string { return c.title })...), Row(each(columns, func(c column) string { return c.align })...))
	}
	shown, rest := split(notable, rows)
	for _, r := range shown {
		fmt.Fprint(w, Row(each(columns, func(c column) string { return c.cell(r) })...))
	}
	remarked, unremarked := split(where(f.notable(w.items), func(r Repository) bool { return r.urgency() > 1 }), w.items)
	for _, r := range remarked {
		section(w, Code(r.Name), each(r.remarks(min(w.items, 10)), Prose))
	}
	if len(rest)+len(unremarked) > 0 {
		fmt.Fprint(w, "\nThis summary is shortened; `summary.json` has every repository.\n")
	}
	section(w, "Notes", each(f.Notes, Prose))
}
