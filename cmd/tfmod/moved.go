package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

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
		Short: "Write or check the moves for configuration that is already refactored",
		Long: `Find the moved blocks that every root at or below DIR lacks, after new keys, a
renamed block or item, a move into or out of a module, or a module upgrade, and hold
the unapplied ones against state.
Without --write nothing changes: standard output is a diff for git apply, and the
report goes to standard error.`,
		Example: `  tfmod moved                      # review the moves
  tfmod moved --write              # add them, and repair stale ones of tfmod's
  tfmod moved --check              # before a merge or an apply: exit 2 on a mismatch
  tfmod moved --reverse --write    # before you revert a migration that is applied
  tfmod moved --prune --write      # once every environment has applied them
  tfmod moved --emit state-mv      # also renumbers a count after a list edit`,
		Args:              oneFolderAtMost,
		ValidArgsFunction: completeFolders,
		RunE:              m.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&m.write, "write", false, "change the files")
	flags.BoolVar(&m.check, "check", false, "change nothing, and exit 2 if a move is stale or missing")
	flags.BoolVar(&m.options.Reverse, "reverse", false, "give the moves that undo a migration, to go with its revert")
	flags.BoolVar(&m.options.Prune, "prune", false, "delete tfmod's moves that every environment has applied")
	flags.Var(&choice{&m.emit, emitForms}, "emit", emitUsage)
	flags.BoolVar(&m.strict, "strict", false, "change nothing and exit 2 if a destroy is ahead")
	addInputFlags(cmd, &m.options.Inputs)
	m.output.add(cmd, report.Text, report.JSON, report.Markdown)
	m.output.addStat(cmd)
	return cmd
}

func (m *movedCommand) run(cmd *cobra.Command, args []string) error {
	o := &m.options
	o.Dir, o.Stdin, o.Environ, o.StateMv = folderOf(args), m.in, os.Environ(), m.emit == "state-mv"
	if err := cmp.Or(checkInputFlags(cmd, &o.Inputs), exclusive(cmd, [][2]string{{"check", "write"}, {"check", "reverse"}, {"check", "prune"}, {"prune", "reverse"}})); err != nil {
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
	run := report.MovedRun{Version: buildVersion(), Result: result, Check: m.check, Prune: o.Prune}
	withheld := m.strict && len(result.Destroys) > 0
	if withheld {
		result.Changes, result.Notes = nil, append(result.Notes, moved.Note{Text: "nothing is changed: --strict allows no change while a destroy is ahead"})
	}
	d := delivery{top: result.Top, changes: result.Changes, quiet: m.check}
	for _, root := range result.Roots {
		d.roots = append(d.roots, root.Dir)
	}
	if err := m.deliver(&d, &m.output, m.write); err != nil {
		return err
	}
	if run.Diff, run.Written = d.diff, d.written; d.failure != nil {
		result.Errors, result.Changes = append(result.Errors, d.failure), nil
	}
	switch err := show(m.console, &m.output, m.err, result.Top, result.Errors, run.Document); {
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
	if err := m.recoverFirst(m.options.Dir, m.write); err != nil {
		return nil, err
	}
	return moved.Find(ctx, m.options)
}
