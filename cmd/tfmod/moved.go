package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/moved"
)

type movedCommand struct {
	*console
	options              moved.Options
	output               outputFlags
	emit                 string
	write, check, strict bool
}

func newMoved(c *console) *cobra.Command {
	m := &movedCommand{console: c, emit: "moved"}
	cmd := &cobra.Command{
		Use:   "moved [DIR]",
		Short: "Write or check the moves for configuration that is already re-keyed",
		Long: `Find the moved blocks that every root at or below DIR lacks, after its keys were
changed by hand or by a module upgrade, and hold the unapplied ones against state.
Without --write nothing changes: standard output is a diff for git apply, and the
report goes to standard error.`,
		Example: `  tfmod moved                      # review the moves
  tfmod moved --write              # add them, and repair stale ones of tfmod's
  tfmod moved --check              # before a merge or an apply: exit 2 on a mismatch
  tfmod moved --reverse --write    # before you revert a migration that is applied
  tfmod moved --write --emit state-mv --workspace prod`,
		Args:              oneFolderAtMost,
		ValidArgsFunction: completeFolders,
		RunE:              m.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&m.write, "write", false, "change the files")
	flags.BoolVar(&m.check, "check", false, "change nothing, and exit 2 if a move is stale or missing")
	flags.BoolVar(&m.options.Reverse, "reverse", false, "give the moves that undo a migration, to go with its revert")
	flags.Var(&choice{&m.emit, emitForms}, "emit", emitUsage)
	flags.BoolVar(&m.strict, "strict", false, "change nothing and exit 2 if a destroy is ahead")
	addInputFlags(cmd, &m.options.Inputs)
	m.output.add(cmd, report.Text, report.JSON, report.Markdown)
	return cmd
}

func (m *movedCommand) run(cmd *cobra.Command, args []string) error {
	o := &m.options
	o.Dir, o.Stdin, o.Environ, o.StateMv = folderOf(args), m.in, os.Environ(), m.emit == "state-mv"
	if err := cmp.Or(checkInputFlags(cmd, &o.Inputs), exclusive(cmd, [][2]string{{"check", "write"}, {"check", "reverse"}})); err != nil {
		return err
	}
	if m.output.file != "" && m.output.fileFormat() == report.SARIF {
		return usageError(cmd, "--report takes a Markdown, .json or .txt file here")
	}
	if err := m.output.prepare(cmd, inputFiles(&o.Inputs)...); err != nil {
		return err
	}
	result, err := m.find(cmd.Context())
	if err != nil {
		result = &moved.Result{Errors: []*moved.Reason{reasonOf(err)}}
	}
	run := report.MovedRun{Version: buildVersion(), Result: result, Check: m.check}
	withheld := m.strict && len(result.Destroys) > 0
	if withheld {
		result.Changes, result.Notes = nil, append(result.Notes, moved.Note{Text: "nothing is changed: --strict allows no change while a destroy is ahead"})
	}
	if err := m.carryOut(&run); err != nil {
		return err
	}
	switch err := m.report(run); {
	case err != nil:
		return err
	case len(result.Errors) > 0:
		return exitFailed
	case withheld || m.check && !result.InStep():
		return exitFound
	}
	return nil
}

func (m *movedCommand) find(ctx context.Context) (*moved.Result, error) {
	if err := m.settle(m.options.Dir, m.write); err != nil {
		return nil, err
	}
	return moved.Find(ctx, m.options)
}

// carryOut writes the changes or prints their diff. A failed write joins the run's errors.
func (m *movedCommand) carryOut(run *report.MovedRun) error {
	result := run.Result
	if m.output.needsDiff() {
		var diff strings.Builder
		if err := edit.Diff(&diff, result.Top, result.Changes, false); err != nil {
			return err
		}
		run.Diff = diff.String()
	}
	switch {
	case len(result.Changes) == 0 || m.check:
	case m.write:
		var roots []string
		for _, root := range result.Roots {
			roots = append(roots, root.Dir)
		}
		err := edit.Write(result.Top, roots, result.Changes)
		if run.Written = err == nil; err != nil {
			result.Errors, result.Changes, run.Diff = append(result.Errors, reasonOf(err)), nil, ""
		}
	case m.output.isText():
		return edit.Diff(m.out, result.Top, result.Changes, m.colour(m.out))
	}
	return nil
}

func (m *movedCommand) report(run report.MovedRun) error {
	top := cmp.Or(run.Result.Top, workingDir())
	var err error
	if m.output.isText() {
		err = run.Document(workingDir()).Write(m.err, report.Text, m.colour(m.err))
	} else {
		for _, reason := range run.Result.Errors {
			m.fail(reason)
		}
		err = run.Document(top).Write(m.out, report.Format(m.output.format), false)
	}
	return cmp.Or(m.output.save(func(w io.Writer, format report.Format) error { return run.Document(top).Write(w, format, false) }), err)
}
