package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/tfmod/tfmod/transform"
)

// Standing is how a repository came out of a run over many.
type Standing string

// The standings.
const (
	Migrated        Standing = "migrated"         // It has changes; in a dry run, a patch.
	Partial         Standing = "partial"          // It has changes, and some root failed.
	AlreadyMigrated Standing = "already-migrated" // An earlier run wrote its changes.
	Left            Standing = "left"             // It has positional blocks, and none can be migrated.
	Unchanged       Standing = "unchanged"        // It has nothing to migrate.
	Failed          Standing = "failed"
)

var standings = []Standing{Migrated, Partial, AlreadyMigrated, Left, Unchanged, Failed}

// Fleet is the summary of a run over many repositories. docs/bulk.md describes its fields.
type Fleet struct {
	SchemaVersion int              `json:"schema_version"`
	ToolVersion   string           `json:"tool_version"`
	Command       string           `json:"command"`
	Write         bool             `json:"write"`
	Shard         string           `json:"shard,omitempty"`
	Out           string           `json:"out"`
	Pending       int              `json:"pending"` // Repositories that an interrupted run did not reach.
	Totals        map[Standing]int `json:"totals"`
	Notes         []string         `json:"notes,omitempty"`
	Repositories  []Repository     `json:"repositories"`
}

// Repository is one row of the summary.
type Repository struct {
	Name     string   `json:"name"`
	Source   string   `json:"source"`
	Dir      string   `json:"dir"`
	Standing Standing `json:"status"`
	Written  bool     `json:"written"`
	Withheld bool     `json:"withheld,omitempty"`
	Branch   string   `json:"branch,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	Summary  Summary  `json:"summary"`
	// Left and Errors hold the first few. The repository's own report has all.
	Left   []LeftBlock `json:"left,omitempty"`
	Errors []Reason    `json:"errors,omitempty"`
}

type LeftBlock struct {
	Address string `json:"address"`
	Reason
}

// Outcome is the row for the repository that the document is about, without its names.
func (d *Document) Outcome() Repository {
	const kept = 20
	s := d.Summary
	r := Repository{Summary: s, Written: d.Written, Withheld: d.Withheld, Errors: d.Errors[:min(len(d.Errors), kept)]}
	for _, block := range d.Blocks {
		if block.Status == transform.Left && block.Reason != nil && len(r.Left) < kept {
			left := LeftBlock{block.Address, *block.Reason}
			if left.At.File == "" {
				left.At = block.At
			}
			r.Left = append(r.Left, left)
		}
	}
	switch {
	case s.Files > 0 && s.Errors > 0:
		r.Standing = Partial
	case s.Files > 0:
		r.Standing = Migrated
	case s.Errors > 0:
		r.Standing = Failed
	case s.Left > 0 || d.Withheld:
		r.Standing = Left
	default:
		r.Standing = Unchanged
	}
	return r
}

// NewFleet sums up the repositories.
func NewFleet(version string, repositories []Repository) *Fleet {
	f := &Fleet{SchemaVersion: schemaVersion, ToolVersion: version, Command: "bulk", Totals: map[Standing]int{}, Repositories: repositories}
	for _, standing := range standings {
		f.Totals[standing] = 0
	}
	for _, r := range repositories {
		f.Totals[r.Standing]++
	}
	return f
}

// Print words the summary as Text, JSON or Markdown.
func (f *Fleet) Print(w io.Writer, format Format, layout Layout) error {
	out := bufio.NewWriter(w)
	switch format {
	case JSON:
		if err := writeJSON(out, f); err != nil {
			return err
		}
	case Markdown:
		f.markdown(out)
	default:
		f.text(&Terminal{W: out, Colour: layout.Colour})
	}
	return out.Flush()
}

func standingLabel(standing Standing, written bool) string {
	if standing == Migrated && !written {
		return "to migrate"
	}
	return strings.ReplaceAll(string(standing), "-", " ")
}

// notable leaves out the repositories that need no look.
func (f *Fleet) notable() []Repository {
	return slices.DeleteFunc(slices.Clone(f.Repositories), func(r Repository) bool { return r.Standing == Unchanged && r.Summary.Destroys == 0 })
}

var fleetColumns = []string{"Repository", "Status", "Blocks", "Moves", "Left", "Destroys", "Branch"}

func (f *Fleet) cells(r Repository) []string {
	s := r.Summary
	if s.Files == 0 {
		s.Migrated, s.Moves = 0, 0
	}
	return slices.Concat([]string{r.Name, standingLabel(r.Standing, f.Write)}, each([]int{s.Migrated, s.Moves, s.Left, s.Destroys}, strconv.Itoa), []string{r.Branch})
}

func (f *Fleet) tally() string {
	var parts []string
	for _, standing := range standings {
		if n := f.Totals[standing]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, standingLabel(standing, f.Write)))
		}
	}
	if f.Pending > 0 {
		parts = append(parts, fmt.Sprintf("%d not reached", f.Pending))
	}
	return joined(": ", Count(len(f.Repositories)+f.Pending, "repository"), strings.Join(parts, ", ")) + "."
}

// remarks says what in a repository needs a person, in at most about limit sentences.
func (r Repository) remarks(limit int) []string {
	var remarks []string
	if r.Summary.Destroys > 0 {
		remarks = append(remarks, "the next plan will destroy "+Count(r.Summary.Destroys, "object")+"; its report lists them")
	}
	if r.Withheld {
		remarks = append(remarks, "--strict allows no change while a block is left or a destroy is ahead")
	}
	failed, left := r.Errors[:min(len(r.Errors), limit)], r.Left[:min(len(r.Left), limit)]
	for _, reason := range failed {
		remarks = append(remarks, "failed: "+strings.Join(strings.Fields(reason.String()), " "))
	}
	for _, block := range left {
		why := block.String()
		if slices.ContainsFunc(failed, func(reason Reason) bool { return reason.String() == why }) {
			why = "its root failed, as above"
		}
		remarks = append(remarks, "left "+block.Address+": "+why)
	}
	if more := r.Summary.Errors + r.Summary.Left - len(failed) - len(left); more > 0 {
		remarks = append(remarks, fmt.Sprintf("%d more in its report", more))
	}
	return remarks
}

func (f *Fleet) text(t *Terminal) {
	notable := f.notable()
	if len(notable) > 0 {
		table := tabwriter.NewWriter(t.W, 0, 0, 2, ' ', 0)
		columns := len(fleetColumns)
		if !slices.ContainsFunc(notable, func(r Repository) bool { return r.Branch != "" }) {
			columns--
		}
		fmt.Fprintln(table, strings.ToUpper(strings.Join(fleetColumns[:columns], "\t")))
		for _, r := range notable {
			cells := f.cells(r)
			cells[len(cells)-1] = cmp.Or(r.Branch, "-")
			fmt.Fprintln(table, strings.Join(each(cells[:columns], Plain), "\t"))
		}
		_ = table.Flush() // The buffered writer below keeps its error.
		t.blank()
	}
	for _, r := range notable {
		if remarks := r.remarks(3); len(remarks) > 0 {
			t.Line(Bold, r.Name, "")
			for _, remark := range remarks {
				t.Line(Normal, "  ", remark)
			}
			t.blank()
		}
	}
	t.Line(Bold, f.tally(), "")
	for _, note := range f.Notes {
		t.field("note", note)
	}
	t.field("reports", f.Out)
	switch changed := f.Totals[Migrated]+f.Totals[Partial] > 0; {
	case f.Pending > 0:
		t.field("next", "run the same command again to resume")
	case changed && f.Write:
		t.field("next", "plan each repository and expect only moves; nothing is pushed")
	case changed:
		t.field("next", "nothing is written yet: review the patches, then run again with --write")
	}
}

func (f *Fleet) markdown(w io.Writer) {
	fmt.Fprintf(w, "## %s\n\n**%s**\n", joined(", shard ", "tfmod bulk", f.Shard), f.tally())
	notable := f.notable()
	if len(notable) > 0 {
		fmt.Fprint(w, "\n", Row(fleetColumns...), Row("---", "---", "--:", "--:", "--:", "--:", "---"))
	}
	for _, r := range notable {
		cells := f.cells(r)
		cells[0], cells[len(cells)-1] = Code(r.Name), Code(r.Branch)
		fmt.Fprint(w, Row(cells...))
	}
	for _, r := range notable {
		section(w, Code(r.Name), each(r.remarks(10), Prose))
	}
	section(w, "Notes", each(f.Notes, Prose))
}
