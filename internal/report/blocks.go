package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/transform"
)

func (d *Document) blocksThatAre(status transform.Status) []Block {
	return where(d.Blocks, func(b Block) bool { return b.Status == status })
}

func (b Block) heading() string { return joined("  ", b.Address, b.At.String()) }

func (b Block) address() string { return b.Address }

func (d *Document) migratedText(t *Terminal) {
	label, blocks := "migrate   ", d.blocksThatAre(transform.Migrated)
	if d.Written {
		label = "migrated  "
	}
	shown, rest := split(blocks, t.routine)
	if t.density > roomy {
		shown = keyReasonsOnce(shown)
	}
	for _, b := range shown {
		switch t.density {
		case roomy:
			t.Line(Good, label, b.heading())
			b.paragraph(t)
		case dense:
			t.Line(Good, label, b.heading()+"  "+joined("; ", b.brief(), b.KeyReason, b.stability(), b.pins()))
			t.notes("positional", b.stillPositional())
			t.notes("note", b.Notes)
		default:
			t.Line(Good, label, b.heading()+"  "+b.brief())
		}
	}
	if len(rest) > 0 {
		t.Line(Good, label, countedRest(len(shown), each(rest, Block.address), "block"))
	}
	if t.density >= terse {
		t.notesOnce("positional", blocks, Block.stillPositional)
		t.notesOnce("note", blocks, func(b Block) []Note { return b.Notes })
	}
}

// countedRest sums up the end of a list, or all of it.
func countedRest(shown int, names []string, noun string) string {
	if shown > 0 {
		return "and " + Count(len(names), "more "+noun)
	}
	return Count(len(names), noun) + ": " + some(names, 2)
}

func (b Block) paragraph(t *Terminal) {
	t.field("used as", t.some(b.callers()))
	t.field("key", b.keyText())
	t.field("why", b.KeyReason)
	t.field("moves", strconv.Itoa(b.Moves))
	t.field("stability", b.stability())
	if b.Pinned {
		t.field("pinned", "today's choices are written down by key; run with --pin again for a new item")
	}
	b.remarks(t)
}

func (b Block) remarks(t *Terminal) {
	t.notes("positional", b.stillPositional())
	if b.PinHelps && !b.Pinned {
		t.field("tip", pinAdvice)
	}
	t.notes("note", b.Notes)
	t.blank()
}

func (b Block) brief() string {
	if b.Key == "" {
		return Count(b.Moves, "move")
	}
	return joined(", ", "by "+oneLine(b.Key), counted(b.Moves, "move"))
}

func (b Block) keyText() string {
	key := oneLine(b.Key)
	if b.Source != "" && key != "" {
		key += ", for each item of " + oneLine(b.Source)
	}
	return key
}

func (b Block) stability() string {
	if b.Stability == nil {
		return ""
	}
	return b.Stability.String()
}

func (b Block) pins() string {
	if !b.Pinned {
		return ""
	}
	return "pinned: run with --pin again for a new item"
}

func (t *Terminal) notes(label string, notes []Note) {
	shown, rest := split(notes, t.routine)
	for _, note := range shown {
		t.field(label, note.String())
		label = ""
	}
	if len(rest) > 0 {
		t.field(label, "also at "+t.some(locations(rest)))
	}
}

// notesOnce gathers the notes of many blocks, and gives each text once, with where it holds.
func (t *Terminal) notesOnce(label string, blocks []Block, of func(Block) []Note) {
	var notes []Note
	for _, b := range blocks {
		for _, note := range of(b) {
			if note.At.File == "" {
				note.At = b.At
			}
			notes = append(notes, note)
		}
	}
	shown, rest := split(largestFirst(groupBy(notes, func(n Note) string { return n.Text })), max(t.routine/2, 1))
	for _, group := range shown {
		t.field(label, some(locations(group), 2)+": "+group[0].Text)
		label = ""
	}
	if others := slices.Concat(rest...); len(others) > 0 {
		t.field("", "and at "+some(locations(others), 3))
	}
}

// locations lists each line once.
func locations(notes []Note) []string {
	return each(groupBy(notes, func(n Note) string { return n.At.String() }), func(group []Note) string { return group[0].At.String() })
}

// keyReasonsOnce drops the reason for a key where an earlier block has given it.
func keyReasonsOnce(blocks []Block) []Block {
	given := map[string]bool{}
	return each(blocks, func(b Block) Block {
		if given[b.KeyReason] {
			b.KeyReason = ""
		}
		given[b.KeyReason] = true
		return b
	})
}

func largestFirst[T any](groups [][]T) [][]T {
	slices.SortStableFunc(groups, func(a, b []T) int { return len(b) - len(a) })
	return groups
}

var dottedName = regexp.MustCompile(`[\pL\d_-]+(\.[\pL\d_-]+)+`)

// sameReason groups blocks that stay for one reason. The less room there is, the more may differ.
func (t *Terminal) sameReason(blocks []Block) [][]Block {
	listed := map[string]bool{}
	for _, b := range blocks {
		listed[b.Address] = true
	}
	unnamed := func(word string) string {
		if listed[word] {
			return ""
		}
		return word
	}
	groups := groupBy(blocks, func(b Block) string {
		switch text := b.why() + "\x00" + b.remedy(); {
		case b.Reason == nil:
			return b.heading()
		case t.density == byKind:
			return b.Reason.Code
		case t.density > roomy:
			return dottedName.ReplaceAllStringFunc(b.Reason.Cause, unnamed)
		case len(b.Notes)+len(b.stillPositional())+len(b.callers()) == 0:
			return text
		}
		return b.heading()
	})
	if t.density == byKind {
		return largestFirst(groups)
	}
	return groups
}

// names heads a group of blocks, and names each while there is room.
func (t *Terminal) names(group []Block) string {
	if len(group) == 1 {
		return group[0].heading()
	}
	limit := t.serious
	if t.density == byKind {
		limit = min(limit, 2)
	}
	return Count(len(group), "block") + ": " + some(each(group, func(b Block) string { return joined(" at ", b.Address, b.At.String()) }), limit)
}

func (d *Document) leftText(t *Terminal) {
	blocks := d.blocksThatAre(transform.Left)
	groups, rest := split(t.sameReason(blocks), t.serious)
	for _, group := range groups {
		b := group[0]
		switch t.density {
		case roomy:
			shown, others := split(group, t.serious)
			for _, member := range shown {
				t.Line(Warn, "left      ", member.heading())
			}
			t.more(len(others), "block")
			t.field("used as", t.some(b.callers()))
			t.field("why", b.why())
			t.field("next", b.remedy())
			b.remarks(t)
		case terse:
			t.Line(Warn, "left      ", t.names(group)+"  "+inOneLine(joined("; ", b.why(), b.remedy())))
		default:
			t.Line(Warn, "left      ", t.names(group))
			t.field("why", groupCause(group))
			t.field("next", b.remedy())
		}
	}
	if len(rest) > 0 {
		t.Line(Warn, "left      ", Count(len(slices.Concat(rest...)), "more block")+": "+some(each(rest, func(group []Block) string {
			return fmt.Sprintf("%d as %s", len(group), group[0].code())
		}), 6))
	}
}

func (b Block) code() string {
	if b.Reason == nil {
		return string(b.Status)
	}
	return b.Reason.Code
}

// groupCause is the first block's cause, marked as an example if the others word theirs differently.
func groupCause(group []Block) string {
	first := group[0]
	if slices.ContainsFunc(group, func(b Block) bool { return b.Reason != nil && b.Reason.Cause != first.Reason.Cause }) {
		return "for the first: " + first.why()
	}
	return first.why()
}

// excusedText gives one line to each block that is meant to stay, or to each reason.
func (d *Document) excusedText(t *Terminal) {
	blocks := where(d.Blocks, func(b Block) bool { return !b.isFinding() })
	groups := slices.Collect(slices.Chunk(blocks, 1))
	if t.density > roomy {
		groups = t.sameReason(blocks)
	}
	for _, group := range groups {
		text := t.names(group)
		if t.density < byKind {
			text += "  " + group[0].why()
		}
		t.Line(Faint, fmt.Sprintf("%-10s", group[0].Status), text)
	}
	if len(blocks) > 0 {
		t.blank()
	}
}

func (d *Document) pinHelps() bool {
	return slices.ContainsFunc(d.Blocks, func(b Block) bool { return b.PinHelps && !b.Pinned })
}

// disturbance sums the simulations of all families.
func (d *Document) disturbance() string {
	var before, after int
	// Families over one list have the same edit, whose figures cover the whole root.
	counted := map[string]bool{}
	for _, b := range d.Blocks {
		s := b.Stability
		if s == nil {
			continue
		}
		if len(s.Edits) > 0 {
			edit := fmt.Sprint(s.Root, s.Edits[0].Items)
			if counted[edit] {
				continue
			}
			counted[edit] = true
		}
		before, after = before+s.Before, after+s.After
	}
	if before+after == 0 {
		return ""
	}
	return fmt.Sprintf("an edit of each list disturbed %s in all; now %d", Count(before, "other object"), after)
}
