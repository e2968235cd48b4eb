package differential

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/testenv"
	"github.com/tfmod/tfmod/transform"
)

// batch is scenarios that share one root, since starting the engine costs more than a scenario does.
// Without an engine it has no state.
type batch struct {
	t                     *testing.T
	engine, dir, planFile string
	verdicts              []*verdict
	pin                   bool
}

// judge tries the scenarios together, and halves them where a command fails for all.
func judge(t *testing.T, scenarios []*scenario, try func(*batch) error) {
	b := &batch{t: t, engine: testenv.Tool(t, *engine), planFile: filepath.Join(t.TempDir(), "plan"), pin: scenarios[0].pin}
	for _, s := range scenarios {
		b.verdicts = append(b.verdicts, &verdict{scenario: s})
	}
	b.dir = enginetest.Repository(t, filesOf(scenarios...))
	err := try(b)
	if half := len(scenarios) / 2; err != nil && half > 0 {
		before := failures.Load()
		judge(t, scenarios[:half], try)
		judge(t, scenarios[half:], try)
		if failures.Load() == before {
			t.Errorf("the scenarios fail only together: %v", err)
		}
		return
	}
	for _, v := range b.verdicts {
		if err != nil {
			v.fault("%v", err)
		}
		tally(v.checked)
		b.report(v)
	}
}

func (b *batch) checkPromises() error {
	b.supply(func(v *verdict) data { return v.other })
	if _, err := b.tofu("get"); err != nil {
		return err
	}
	original, err := b.planFromNothing()
	if err != nil {
		return fmt.Errorf("the original, with other inputs: %w", err)
	}
	b.supply(func(v *verdict) data { return v.applied })
	b.writeCode(true)
	if _, err := b.tofu("apply", "-auto-approve", "-lock=false"); err != nil {
		return fmt.Errorf("the original: %w", err)
	}

	b.supply(func(v *verdict) data { return v.today })
	b.writeCode(false)
	for _, step := range []func() error{b.migrate, b.checkFormat, b.checkSecondRun, b.applyMigration, b.checkSecondRun, b.checkRemoval} {
		if err := step(); err != nil {
			return err
		}
	}

	// The moves are applied. If kept, they would refuse an item whose name is an old key, such as "1".
	if err := os.RemoveAll(filepath.Join(b.dir, "moved.tf")); err != nil {
		return err
	}
	// Pins hold today's items, and are meant to refuse others.
	b.supply(func(v *verdict) data {
		if v.pinned() {
			return v.today
		}
		return v.other
	})
	rewritten, err := b.planFromNothing()
	if err != nil {
		return fmt.Errorf("the rewrite, with other inputs: %w", err)
	}
	for _, v := range b.verdicts {
		if !v.pinned() {
			v.checkSameMeaning(original, rewritten)
		}
	}
	return nil
}

func (b *batch) writeCode(applied bool) {
	for _, v := range b.verdicts {
		enginetest.Write(b.t, b.dir, v.code(applied))
	}
}

func (b *batch) supply(which func(*verdict) data) {
	for _, v := range b.verdicts {
		b.supplyOne(v, which(v))
	}
}

func (b *batch) supplyOne(v *verdict, d data) {
	files, err := v.values(d)
	if err != nil {
		b.t.Fatal(err)
	}
	enginetest.Write(b.t, b.dir, files)
}

func (b *batch) dryRun() (result *transform.Result, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	options := transform.Options{Inputs: transform.Inputs{Dir: b.dir, NoEngine: true, NoState: b.engine == "", Environ: []string{}}, Pin: b.pin}
	for _, v := range b.verdicts {
		if v.skip != "" {
			options.Skip = append(options.Skip, v.skip)
		}
		// Once the apply has destroyed that object or freed that key, a later run is right to migrate its block.
		for _, block := range v.blocks {
			if block.Reason != nil && (block.Reason.Code == unmatched || block.Reason.Code == keyInUse) {
				options.Skip = append(options.Skip, block.Address)
			}
		}
	}
	if result, err = transform.Migrate(b.t.Context(), options); err != nil {
		return nil, err
	}
	for _, reason := range result.Errors {
		err = errors.Join(err, reason)
	}
	return result, err
}

// readReport gives each scenario its blocks.
func (b *batch) readReport() (*transform.Result, error) {
	result, err := b.dryRun()
	if err != nil {
		return nil, err
	}
	if strings.Contains(encode(result.Blocks, result.Roots, result.Notes, result.Destroys, result.Hazards), secretValue) {
		return nil, errors.New("the result holds a secret")
	}
	for _, v := range b.verdicts {
		v.blocks = slices.DeleteFunc(slices.Clone(result.Blocks), func(block transform.Block) bool { return !v.owns(block.Address) })
		v.pinsReader = slices.ContainsFunc(result.Notes, func(n transform.Note) bool { return strings.Contains(n.Text, v.prefixed("@reader")+" is pinned in") })
		v.checkMigrated()
	}
	return result, nil
}

func (b *batch) migrate() error {
	result, err := b.readReport()
	if err != nil {
		return err
	}
	return edit.Write(result.Top, []string{b.dir}, result.Changes)
}

func (b *batch) checkFormat() error {
	if diff, err := b.tofu("fmt", "-check", "-diff", "-recursive"); err != nil {
		return fmt.Errorf("%w\n%s", err, diff)
	}
	return nil
}

func (b *batch) checkSecondRun() error {
	result, err := b.dryRun()
	if err != nil {
		return fmt.Errorf("a second run: %w", err)
	}
	if len(result.Changes) == 0 {
		return nil
	}
	var diff strings.Builder
	err = edit.Diff(&diff, result.Top, result.Changes, false)
	return errors.Join(fmt.Errorf("a second run changes:\n%s", diff.String()), err)
}

func (b *batch) applyMigration() error {
	plan, err := b.plan()
	if err != nil {
		return fmt.Errorf("the rewrite: %w", err)
	}
	for _, v := range b.verdicts {
		if v.edited {
			v.checkEdit(plan)
		} else {
			v.checkMovesOnly(plan)
		}
	}
	_, err = b.tofu("apply", "-lock=false", b.planFile)
	return err
}

// checkRemoval holds the report's first figure against a plan, also where an edit was pending or a block is held back.
func (b *batch) checkRemoval() error {
	removals := map[*verdict]transform.Edit{}
	for _, v := range b.verdicts {
		if edits := v.edits(); len(edits) > 0 {
			removals[v] = edits[0]
		}
	}
	if b.pin {
		return b.checkRound(pinned, removals, false)
	}
	return b.checkRound(rewrite, removals, false)
}

func (v *verdict) fault(format string, args ...any) {
	v.faults = append(v.faults, fmt.Sprintf(format, args...))
}

func (b *batch) report(v *verdict) {
	if len(v.faults) == 0 {
		return
	}
	failures.Add(1)
	var text strings.Builder
	fmt.Fprintf(&text, "-run %s -seed %d -cases 1 (%s):\n", strings.Split(b.t.Name(), "/")[0], v.seed, strings.Join(v.traits, "; "))
	for _, fault := range v.faults[:min(len(v.faults), 4)] {
		fmt.Fprintf(&text, "* %s\n", fault)
	}
	code := v.code(false)
	for _, name := range sortedKeys(code) {
		fmt.Fprintf(&text, "-- %s --\n%s", name, code[name])
		if now, _ := os.ReadFile(filepath.Join(b.dir, name)); string(now) != code[name] {
			fmt.Fprintf(&text, "-- %s, rewritten --\n%s", name, now)
		}
	}
	for i, d := range []data{v.applied, v.today, v.other} {
		files, _ := v.values(d)
		fmt.Fprintf(&text, "-- %s --\n", []string{"applied", "today", "other inputs"}[i])
		for _, name := range sortedKeys(files) {
			fmt.Fprintln(&text, strings.Join(strings.Fields(files[name]), " "))
		}
	}
	b.t.Error(text.String())
}
