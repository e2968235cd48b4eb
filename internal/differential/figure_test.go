package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/transform"
)

// version is a text of the configuration that the report has figures for.
type version struct {
	name   string
	figure func(transform.Edit) transform.Disturbance
}

var (
	original = version{"the original", func(e transform.Edit) transform.Disturbance { return e.Original }}
	rewrite  = version{"the rewrite", func(e transform.Edit) transform.Disturbance { return e.Rewrite }}
	pinned   = version{"the pinned rewrite", func(e transform.Edit) transform.Disturbance { return e.Pinned }}
)

func (b *batch) checkFigures() error {
	b.supply(func(v *verdict) data { return v.today })
	b.writeCode(true)
	for _, args := range [][]string{{"get"}, {"apply", "-auto-approve", "-lock=false"}} {
		if _, err := b.tofu(args...); err != nil {
			return fmt.Errorf("the original: %w", err)
		}
	}
	b.writeCode(false)

	b.pin = false
	result, err := b.readReport()
	if err != nil {
		return err
	}
	if err := b.checkEdits(original); err != nil {
		return err
	}
	// The moves need not be applied: a plan follows them first.
	if err := edit.Write(result.Top, []string{b.dir}, result.Changes); err != nil {
		return err
	}
	if err := b.checkEdits(rewrite); err != nil {
		return err
	}
	for i, change := range result.Changes {
		result.Changes[i].Old, result.Changes[i].New = change.New, change.Old
	}
	if err := edit.Write(result.Top, []string{b.dir}, result.Changes); err != nil {
		return err
	}

	b.pin = true
	if err := b.migrate(); err != nil {
		return err
	}
	if err := b.applyMigration(); err != nil {
		return err
	}
	return b.checkEdits(pinned)
}

// edits are those that the report names for the lead's family.
func (v *verdict) edits() []transform.Edit {
	for _, b := range v.blocks {
		if b.Stability != nil && slices.Contains(b.Stability.Family, v.prefixed(lead)) {
			return b.Stability.Edits
		}
	}
	return nil
}

// checkEdits plans one edit of each scenario at a time. Insertions come last, since they leave new pins behind.
func (b *batch) checkEdits(text version) error {
	var rounds []map[*verdict]transform.Edit
	insertions := map[*verdict]transform.Edit{}
	for _, v := range b.verdicts {
		if len(v.edits()) > 0 {
			v.checked = append(v.checked, "configurations edited in "+text.name)
		} else if v.block(v.prefixed(lead)).Status == transform.Migrated {
			v.fault("no edit is reported for %s", text.name)
		}
		round := 0
		for _, e := range v.edits() {
			if e.Kind == transform.Insert {
				insertions[v] = e
				continue
			}
			if round == len(rounds) {
				rounds = append(rounds, map[*verdict]transform.Edit{})
			}
			rounds[round][v] = e
			round++
		}
	}
	defer b.supply(func(v *verdict) data { return v.today })
	for _, edits := range rounds {
		if err := b.checkRound(text, edits, false); err != nil {
			return err
		}
	}
	return b.checkRound(text, insertions, b.pin)
}

func (b *batch) checkRound(text version, edits map[*verdict]transform.Edit, pinsNewItems bool) error {
	b.supply(func(v *verdict) data {
		d, err := v.after(edits[v])
		if err != nil {
			v.fault("%v", err)
			delete(edits, v)
			return v.today
		}
		return d
	})
	if pinsNewItems {
		result, err := b.dryRun()
		if err != nil {
			return fmt.Errorf("pinning new items: %w", err)
		}
		if err := edit.Write(result.Top, []string{b.dir}, result.Changes); err != nil {
			return err
		}
	}
	for len(edits) > 0 {
		actions, errs, err := b.planActions()
		if err != nil {
			return err
		}
		// An error may hide the rest of the plan, so the others are planned again without the edit that causes it.
		before := len(edits)
		for v, e := range edits {
			if i := slices.IndexFunc(errs, v.owns); i >= 0 {
				v.checkStop(text, e, errs[i])
				b.supplyOne(v, v.today)
				delete(edits, v)
			} else if len(errs) == 0 {
				v.checkFigure(text, e, actions)
				delete(edits, v)
			}
		}
		if len(edits) == before {
			return fmt.Errorf("%s fails for no edit's sake: %s", text.name, strings.Join(errs, "\n"))
		}
	}
	return nil
}

func (v *verdict) checkStop(text version, e transform.Edit, message string) {
	v.checked = append(v.checked, "plans that stop in "+text.name)
	if !text.figure(e).Stops {
		v.fault("%s %v in %s is not said to stop the plan, but: %s", e.Kind, e.Items, text.name, message)
	}
	// A pin rightly stops the plan if what it holds is gone.
	if text.name == pinned.name && !e.Original.Stops && (e.Kind != transform.Remove && e.Kind != transform.RemoveInStep || !strings.Contains(message, "pin")) {
		v.fault("%s %v stops the plan of %s alone: %s", e.Kind, e.Items, text.name, message)
	}
}

// counts is what a plan does to one block, in all instances of its module.
type counts struct{ created, deleted, replaced, updated int }

func (v *verdict) countsByBlock(actions []action) map[string]*counts {
	blocks := map[string]*counts{}
	for _, a := range actions {
		if !v.owns(a.block) {
			continue
		}
		if blocks[a.block] == nil {
			blocks[a.block] = &counts{}
		}
		switch c := blocks[a.block]; a.verb {
		case "create":
			c.created++
		case "delete":
			c.deleted++
		case "replace":
			c.replaced++
		case "update":
			c.updated++
		}
	}
	return blocks
}

// checkFigure counts what a real plan does besides creating, deleting or changing the edited item's own objects.
func (v *verdict) checkFigure(text version, e transform.Edit, actions []action) {
	blocks := v.countsByBlock(actions)
	if e.Kind == transform.Remove && slices.Equal(e.Items, v.edits()[0].Items) {
		v.noteObjectsOfItem(blocks)
	}
	// An object that reads the whole list has to change with it, and may be reported apart.
	var others, readers transform.Disturbance
	var planned, disturbed []string
	for _, name := range sortedKeys(blocks) {
		c := blocks[name]
		planned = append(planned, fmt.Sprintf("%s %+v", name, *c))
		replaced, updated := c.replaced+min(c.created, c.deleted), c.updated
		if own := v.objectsOfItem[name]; e.Kind == transform.ChangeField {
			replaced, updated = max(0, replaced-max(0, own-updated)), max(0, updated-own)
		}
		sum := &others
		if strings.HasSuffix(name, "_roster") || strings.HasSuffix(name, "_reader") && v.readerSumsUp {
			sum = &readers
		} else if replaced+updated > 0 {
			disturbed = append(disturbed, name)
		}
		sum.Replaced, sum.Updated = sum.Replaced+replaced, sum.Updated+updated
	}
	said := text.figure(e)
	v.checked = append(v.checked, fmt.Sprintf("figures compared (%s)", e.Kind))
	if said.Stops || said.Replaced < others.Replaced || said.Replaced > others.Replaced+readers.Replaced ||
		said.Updated < others.Updated || said.Updated > others.Updated+readers.Updated ||
		said.Replaced+said.Updated+said.Listing != others.Replaced+others.Updated+readers.Replaced+readers.Updated {
		v.fault("%s %v in %s is reported as %+v, but the plan is: %s", e.Kind, e.Items, text.name, said, strings.Join(planned, ", "))
	}
	if len(disturbed) > 0 {
		v.checked = append(v.checked, "plans that disturb other objects in "+text.name)
		v.checkCure(text, e, disturbed)
	}
}

func (v *verdict) noteObjectsOfItem(removal map[string]*counts) {
	v.objectsOfItem = map[string]int{}
	removes := false
	for name, c := range removal {
		v.objectsOfItem[name] = max(0, c.deleted-c.created)
		removes = removes || strings.HasSuffix(name, v.prefixed(lead)) && c.deleted > c.created
	}
	if !removes {
		v.fault("the removal of %v takes no instance away", v.edits()[0].Items)
	}
}

// checkCure holds that the report names a place for what a rewrite still disturbs, and that pins leave nothing.
func (v *verdict) checkCure(text version, e transform.Edit, disturbed []string) {
	if text.name == original.name || slices.ContainsFunc(v.blocks, func(b transform.Block) bool { return b.Status != transform.Migrated }) {
		return
	}
	if !slices.ContainsFunc(v.blocks, func(b transform.Block) bool {
		return len(b.Positional) > 0 || b.Stability != nil && len(b.Stability.Causes) > 0
	}) {
		v.fault("%s %v disturbs %v in %s, but no cause is given", e.Kind, e.Items, disturbed, text.name)
	}
	// A chain is meant to close up when a link goes, so it gets no pins.
	if v.chained {
		disturbed = slices.DeleteFunc(disturbed, func(name string) bool { return strings.HasSuffix(name, "_link") })
	}
	// Where a changed field replaces the item's own object, one that is pinned to its id has to follow.
	if e.Kind == transform.ChangeField && e.Original == e.Pinned {
		disturbed = slices.DeleteFunc(disturbed, func(name string) bool { return strings.HasSuffix(name, "_app") || strings.HasSuffix(name, "_reader") })
	}
	if text.name == pinned.name && len(disturbed) > 0 {
		v.fault("%s %v disturbs %v in spite of --pin", e.Kind, e.Items, disturbed)
	}
}
